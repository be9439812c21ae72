package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.TusMock;

/** What the replies of a tus server, and of a gateway before it, mean for an upload. */
class TusTest extends UploadScenario {
    private static final String TUS = "upload = \"tus\"";

    /** The server stores every piece, and so many times answers the last one with {@code failure}. */
    private void failFinishing(int times, Server.Reply failure) {
        server.answer(request -> {
            int before = completed.size();
            Server.Reply reply = tus.answer(request);
            return completed.size() > before && before < times ? failure : reply;
        });
    }

    private static boolean isPieceAt(Server.Seen request, int offset) {
        return String.valueOf(offset).equals(request.header("Upload-Offset"));
    }

    private void drain() {
        outbox.call("run", "--drain", FAST).ok();
    }

    @ParameterizedTest
    @CsvSource({"500, Server: any", "503, Server: any", "502, " + TusMock.HEADER, "504, " + TusMock.HEADER})
    void aFinishHookThatFailsStartsTheUploadAgain(int status, String header) throws IOException {
        failFinishing(1, Server.reply(status, "", header));
        enqueue(2 * MIB, TUS);
        drain();
        assertThat(calls())
                .filteredOn(call -> !call.equals("HEAD"))
                .containsExactly("POST", "PATCH", "PATCH", "POST", "PATCH", "PATCH");
    }

    @ParameterizedTest
    @ValueSource(ints = {502, 504, 524})
    void aGatewayThatLosesTheLastReplyRepeatsNothing(int status) throws IOException {
        failFinishing(1, Server.status(status));
        enqueue(2 * MIB, TUS);
        drain();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "HEAD");
    }

    @Test
    void aReplyThatWasLostEarlierDoesNotExcuseAFailedHook() throws IOException {
        AtomicInteger pieces = new AtomicInteger();
        server.answer(request -> {
            int piece = request.method().equals("PATCH") ? pieces.incrementAndGet() : 0;
            if (piece == 1) {
                return Server.DROP;
            }
            Server.Reply reply = tus.answer(request);
            return piece == 2 ? Server.status(503) : reply;
        });
        enqueue(10, TUS);
        drain();
        assertThat(completed).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 2 * MIB})
    void aFailedHookIsNotTakenForALostReplyAfterAnImport(int length) throws IOException {
        Map<String, Server.Reply> byKey = new ConcurrentHashMap<>();
        AtomicBoolean down = new AtomicBoolean(true);
        server.answer(request -> {
            if (request.method().equals("POST")) {
                return byKey.computeIfAbsent(request.header("Idempotency-Key"), key -> tus.answer(request));
            }
            Server.Reply reply = tus.answer(request);
            return down.get() && !completed.isEmpty() ? Server.status(500) : reply;
        });
        enqueue(length, TUS);
        outbox.call("run").expect(75);
        Path export = file("export.jsonl", outbox.call("export").ok().out());
        Scratch.delete(outbox.store);
        kind(TUS);
        outbox.call("import", export).ok();
        down.set(false);
        drain();
        assertThat(completed).hasSize(2);
    }

    @Test
    void aLostLastReplyThatExpectWouldCheckLeavesTheUploadUncertain() throws IOException {
        failFinishing(1, Server.DROP);
        enqueue(10, TUS, "expect = { stored = true }");
        outbox.call("run", "--drain", FAST).expect(1);
        assertThat(outbox.call("show", 1).out()).contains("uncertain", "has the whole file");
        assertThat(completed).hasSize(1);
    }

    @Test
    void retryIfCannotGoWithAnUploadUnlessItIsEmpty() throws IOException {
        kind(TUS, "retry_if = { status = \"RUNNING\" }");
        assertThat(outbox.call("config").expect(78).err()).contains("cannot go with retry_if");
        kind(TUS, "retry_if = {}");
        outbox.call("config").ok();
    }

    @Test
    void aHookThatKeepsFailingGetsHalfAnHourAndThenTheUploadParks() throws IOException {
        failFinishing(Integer.MAX_VALUE, Server.status(500));
        enqueue(2 * MIB, TUS);
        for (int minutes : List.of(2, 4, 8, 16)) {
            outbox.call("run").expect(75);
            outbox.clock.jump(Duration.ofMinutes(minutes).plusSeconds(1));
        }
        assertThat(outbox.call("run").expect(1).err()).contains("failed 6 times", "did not finish the upload");
        assertThat(completed).hasSize(6);
    }

    @Test
    void aLastPieceThatWasNotStoredIsAllThatIsSentAgain() throws IOException {
        AtomicBoolean failing = new AtomicBoolean(true);
        server.answer(request ->
                isPieceAt(request, MIB) && failing.getAndSet(false) ? Server.status(500) : tus.answer(request));
        enqueue(2 * MIB, TUS);
        drain();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "HEAD", "PATCH");
    }

    @Test
    void aLastReplyWithoutAnOffsetIsCheckedAndNothingIsRepeated() throws IOException {
        failFinishing(1, Server.OK);
        enqueue(10, TUS);
        drain();
        assertThat(calls()).containsExactly("POST", "PATCH", "HEAD");
    }

    @Test
    void anEmptyFileIsCreatedOnceThoughTheHookGivesNoLocation() throws IOException {
        server.answer(request -> Server.reply(200, "{}", TusMock.HEADER));
        enqueue(0, TUS);
        outbox.call("run").ok();
        assertThat(calls()).containsExactly("POST");
    }

    @Test
    void anEmptyFileIsNotDeliveredToAServerThatShowsNoSignOfTus() throws IOException {
        enqueue(0, TUS);
        assertThat(outbox.call("run").expect(75).err()).contains("no Location");
    }

    @Test
    void eachNewCreationHasAKeyOfItsOwnThatItsRepeatsShare() throws IOException {
        Map<String, Server.Reply> byKey = new ConcurrentHashMap<>();
        AtomicInteger creations = new AtomicInteger();
        server.answer(request -> {
            if (!request.method().equals("POST")) {
                return tus.answer(request);
            }
            Server.Reply reply = byKey.computeIfAbsent(request.header("Idempotency-Key"), key -> tus.answer(request));
            int creation = creations.incrementAndGet();
            if (creation == 1) {
                tus.forget();
            }
            return switch (creation) {
                case 2 -> Server.DROP;
                case 3 -> Server.status(409);
                default -> reply;
            };
        });
        enqueue(10, TUS);
        drain();
        List<String> keys = server.keys().stream().filter(Objects::nonNull).toList();
        assertThat(keys).hasSize(4);
        assertThat(keys.subList(1, 4)).containsOnly(keys.get(1)).doesNotContain(keys.get(0));
        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 423})
    void aServerThatIsBusyWhileTheUploadResumesIsAskedAgain(int status) throws IOException {
        AtomicInteger requests = new AtomicInteger();
        server.answer(request ->
                List.of(3, 4).contains(requests.incrementAndGet()) ? Server.status(status) : tus.answer(request));
        enqueue(2 * MIB, TUS);
        drain();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "HEAD", "HEAD", "PATCH");
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 404})
    void aGatewaysRefusalNeitherParksAnUploadNorCostsItsProgress(int status) throws IOException {
        server.answer(request -> isPieceAt(request, MIB) || request.method().equals("HEAD")
                ? Server.status(status)
                : tus.answer(request));
        enqueue(3 * MIB, TUS);
        outbox.call("run").expect(75);
        outbox.call("run", "--now").expect(75);
        server.answer(tus::answer);
        outbox.call("run", "--now").ok();
        assertThat(calls()).containsOnlyOnce("POST");
        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
    }

    @Test
    void aNewSizeOfPieceAppliesToAnUploadThatIsUnderWay() throws IOException {
        server.answer(request -> isPieceAt(request, MIB) ? Server.status(429) : tus.answer(request));
        enqueue(9 * MIB, TUS);
        outbox.call("run").expect(75);
        server.answer(tus::answer);
        kind(TUS, "piece = \"6MiB\"");
        outbox.call("run", "--now").ok();
        assertThat(lengths("PATCH")).containsExactly(MIB, MIB, 6 * MIB, 2 * MIB);
        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
    }

    @Test
    void aPieceOfAGivenSizeWaitsForTheBudgetAndDoesNotShrink() throws IOException {
        server.answer(tus::answer);
        enqueue(4 * MIB, TUS, "piece = \"2MiB\"", "budget = \"3MiB/day\"");
        assertThat(outbox.call("run").expect(75).err()).contains("does not fit");
        assertThat(lengths("PATCH")).containsExactly(2 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"6MiB, 0, 0", "6MiB, 6291456, 65", "256KiB, 7864320, 0", "256KiB, 8126464, 65"})
    void aDiscardIsRefusedOnlyDuringTheLastPiece(String piece, int offset, int exit) throws IOException {
        List<Integer> exits = discardDuringPieceAt(offset);
        enqueue(8 * MIB, TUS, "piece = \"" + piece + "\"");
        outbox.call("run").ok();
        assertThat(exits).containsExactly(exit);
        assertThat(completed).hasSize(exit == 0 ? 0 : 1);
    }

    @Test
    void aDiscardIsRefusedDuringAPieceThatANewSizeHasMadeTheLast() throws IOException {
        server.answer(request -> isPieceAt(request, MIB) ? Server.status(429) : tus.answer(request));
        enqueue(4 * MIB, TUS);
        outbox.call("run").expect(75);
        List<Integer> exits = discardDuringPieceAt(MIB);
        kind(TUS, "piece = \"6MiB\"");
        outbox.call("run", "--now").ok();
        assertThat(exits).containsExactly(65);
    }

    /** The list gets the exit code of each discard. */
    private List<Integer> discardDuringPieceAt(int offset) {
        List<Integer> exits = new CopyOnWriteArrayList<>();
        server.answer(request -> {
            if (isPieceAt(request, offset)) {
                exits.add(outbox.call("discard", 1).code());
            }
            return tus.answer(request);
        });
        return exits;
    }
}
