package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.TusMock;

/** What the writer keeps in step beside the operation that it changes. */
class WriterTest extends Scenario {
    @ParameterizedTest
    @CsvSource({"422, false", "503, false", "502, true", "200, true"})
    void aParkedWriteIsSupersededOnlyByOneThatMayHaveBeenApplied(int status, boolean superseded) {
        server.inTurn(Server.status(422), Server.status(status));
        outbox.enqueueLines(List.of("old", "new"), url, "-X", "PUT");
        outbox.call("run");

        assertThat(field(1, "superseded")).isEqualTo(String.valueOf(superseded));
    }

    @Test
    void aDiscardGivesBackItsBytesAndItsKindRemembersItsId() {
        kind("max_size = 10");
        outbox.enqueue("--kind", "api", "-d", "12345678");
        outbox.call("discard", 1).ok();

        assertThat(Raw.number(outbox.store, "SELECT last_id FROM kind")).isEqualTo(1);
        assertThat(outbox.enqueue("--kind", "api", "-d", "12345678")).isEqualTo(2);
    }

    @Test
    void anAddressIsKnownToHaveWorkedAfterItsReceiptIsGone() {
        outbox.call("send", url, "-d", "x").ok();
        outbox.enqueue(url, "-d", "y");
        Raw.execute(outbox.store, "DELETE FROM operation WHERE delivered");
        server.answer(request -> Server.status(403));

        outbox.call("run").expect(75);
    }

    @Test
    void aFollowerThatIsDiscardedAndABatchThatIsDissolvedLeaveNoRows() {
        kind("batch = { size = 2, split = false }");
        server.answer(request -> Server.status(422));
        outbox.enqueueLines(List.of("1", "2"), "--kind", "api");
        outbox.call("run").expect(1);
        outbox.call("discard", outbox.enqueue(url, "--after", 1)).ok();
        outbox.call("retry", 1, "--new-key").ok();

        assertThat(Raw.number(outbox.store, "SELECT (SELECT count(*) FROM link) + (SELECT count(*) FROM batch)"))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "retry 1 --state pending --new-key, 1",
        "amend 1 --replace-url /files /files/, 1",
        "amend 1 --replace-url a=1 a=2, 0"
    })
    void anUploadIsAbortedWhenItsKeyOrItsPathChanges(String command, int aborts) {
        TusMock tus = new TusMock(body -> {});
        server.answer(request -> request.method().equals("PATCH") ? Server.status(429) : tus.answer(request));
        kind("upload = \"tus\"");
        outbox.enqueue("--kind", "api", "/files?a=1", "-d", "x");
        outbox.call("run").expect(75);

        outbox.call(List.of(command.split(" ", -1))).ok();

        assertThat(outbox.call("list", "--json").rows())
                .filteredOn(row -> row.get("method").asText().equals("ABORT"))
                .hasSize(aborts);
    }

    @Test
    void anAmendedOriginIsNotHeldUpByTheOutageOfTheOldOne() {
        outbox.enqueue(closing(new Server()).url(), "-d", "x");
        outbox.call("run", "--backoff", "1h", "--max-backoff", "1h").expect(75);

        outbox.call("amend", "--all", "--origin", url).ok();

        assertThat(outbox.call("run").ok().err()).isEmpty();
    }

    @Test
    void retryingAnUncertainOperationCoversOnlyOneMoreLostReply() {
        kind("key_lifetime = \"1h\"");
        server.answer(request -> Server.DROP);
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(2));
        outbox.call("run").expect(1);
        outbox.call("retry", 1).ok();

        server.inTurn(Server.status(503), Server.DROP);
        outbox.call("run", "--now").expect(75);
        outbox.call("run", "--now").expect(1);

        assertThat(field(1, "parked_reason")).isEqualTo("uncertain");
    }

    @Test
    void oneThatHasSpentALimitThatIsSetLaterParksWithoutAnotherTry() {
        server.answer(request -> Server.status(500));
        outbox.enqueue(url, "-d", "x");
        outbox.call("run", "--max-attempts", 2).expect(75);

        outbox.call("run", "--now", "--max-attempts", 1).expect(1);

        assertThat(server.requests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {19, 20, 21, 40, 67})
    void linesThatShareStatementsEachKeepTheirOwnBodyKeyAndPlace(int count) {
        List<String> lines = Driver.numbers(count);

        outbox.enqueueLines(lines, url);
        outbox.call("run").ok();

        assertThat(server.bodies()).isEqualTo(lines);
        assertThat(server.keys()).doesNotHaveDuplicates();
    }

    @Test
    void aLargeStoreIsFirstAuditedADayAfterItWasMade() {
        outbox.enqueueLines(Collections.nCopies(40, "x".repeat(20_000)), url);
        Raw.execute(outbox.store, "UPDATE kind SET bytes = 1");
        assertThat(outbox.call("status").err()).doesNotContain("damaged");

        outbox.clock.advance(Duration.ofHours(25));

        assertThat(outbox.call("status").err()).contains("damaged");
    }

    @Test
    void linesOfAlternatingGroupsStayInTheirOwnLanes() {
        List<String> lines = IntStream.range(0, 90)
                .mapToObj(n -> "{\"g\":\"g" + n / 25 % 2 + "\"}")
                .toList();

        outbox.enqueueLines(lines, url, "--json", "@-", "--group-field", "g");

        assertThat(Raw.number(outbox.store, "SELECT count(*) FROM operation WHERE grp = CAST(body AS TEXT) ->> 'g'"))
                .isEqualTo(90);
    }
}
