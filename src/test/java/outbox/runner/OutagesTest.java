package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

class OutagesTest extends Scenario {
    private final List<String> accepted = new CopyOnWriteArrayList<>();

    /** Accepts whatever {@code trouble} gives a 200. */
    private void serve(ToIntFunction<Server.Seen> trouble) {
        server.answer(request -> {
            int status = trouble.applyAsInt(request);
            if (status == 200) {
                accepted.add(request.text());
            }
            return Server.status(status);
        });
    }

    /** Returns all that the runs said. */
    private String cron(int runs, int everyMinutes) {
        StringBuilder said = new StringBuilder();
        for (int run = 0; run < runs; run++) {
            said.append(outbox.call("run", "--quiet").all());
            outbox.clock.advance(Duration.ofMinutes(everyMinutes));
        }
        return said.toString();
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 401, 403, 404, 429, 500, 502, 503})
    @Tag("slow")
    void whatIsSaidToEverythingIsAnnouncedOnceAndHeldAgainstNothing(int status) {
        serve(request -> status);
        outbox.enqueueLines(Driver.numbers(20), url);

        assertThat(cron(60, 60).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("is accepting nothing", "" + status),
                        line -> assertThat(line).contains("work has waited for 24h"));
        assertThat(outbox.call("status").out()).contains("has accepted nothing for 2d", "" + status);
        assertThat(outbox.call("list", "--json").rows())
                .hasSize(20)
                .allMatch(row -> row.get("attempts").asInt() == 0);

        serve(request -> 200);
        assertThat(cron(1, 1)).isEmpty();
        assertThat(accepted).isEqualTo(Driver.numbers(20));
    }

    @Test
    void aRefusalAtAnAddressThatHasWorkedParksOnlyWhenItComesAgainAfterAnotherWasAccepted() {
        serve(request -> request.text().equals("bad") ? 403 : 200);
        outbox.call("send", url, "-d", "0").ok();
        long bad = outbox.enqueue(url, "-d", "bad");
        cron(5, 60);
        assertThat(outbox.state(bad)).isEqualTo("pending");

        outbox.enqueue(url, "-d", "1");
        cron(1, 1);

        assertThat(field(bad, "parked_reason")).isEqualTo("rejected");
        assertThat(server.bodies()).endsWith("bad", "1", "bad");
    }

    @Test
    void aRunThatEndsBetweenARefusalAndItsWitnessReordersNothing() {
        serve(request -> 403);
        outbox.enqueueLines(Driver.numbers(3), url);
        outbox.call("run", "--limit", 1).expect(75);

        serve(request -> 200);
        outbox.clock.advance(Duration.ofMinutes(1));
        outbox.call("run").ok();

        assertThat(accepted).isEqualTo(Driver.numbers(3));
    }

    @Test
    void runsOfOneAttemptEachStillPassARefusedOperation() {
        serve(request -> request.text().equals("bad") ? 403 : 200);
        long bad = outbox.enqueue(url, "-d", "bad");
        outbox.enqueueLines(Driver.numbers(3), url);

        for (int run = 0; run < 12; run++) {
            outbox.call("run", "--limit", 1);
            outbox.clock.advance(Duration.ofMinutes(10));
        }

        assertThat(field(bad, "parked_reason")).isEqualTo("rejected");
        assertThat(accepted).isEqualTo(Driver.numbers(3));
    }

    @Test
    void aMistypedAddressInABacklogParksInTheSameRun() {
        serve(request -> request.target().equals("/typo") ? 404 : 200);
        outbox.enqueue(url + "/typo", "-d", "typo");
        outbox.enqueueLines(Driver.numbers(3), url);

        outbox.call("run").expect(1);

        assertThat(accepted).isEqualTo(Driver.numbers(3));
        assertThat(field(1, "parked_reason")).isEqualTo("rejected");
    }

    @Test
    void aPoisonedOperationIsPassedAfterHalfAnHourAndSpendsAttemptsOnlyBesideSuccesses() {
        serve(request -> request.text().equals("0") ? 500 : 200);
        outbox.enqueueLines(Driver.numbers(3), url);
        cron(6, 5);
        assertThat(accepted).isEmpty();

        cron(24, 60);

        assertThat(accepted).containsExactly("1", "2");
        assertThat(field(1, "attempts")).isIn("1", "2");
    }

    @Test
    void aWriteThatWasPassedByALaterOneToItsUrlParksUnsent() {
        serve(request -> request.text().equals("0") ? 500 : 200);
        outbox.enqueueLines(Driver.numbers(2), url, "-X", "PUT");

        cron(3, 40);

        assertThat(field(1, "parked_reason")).isEqualTo("superseded");
        assertThat(server.bodies()).endsWith("1");
    }

    @Test
    void aLimitThatTheUserSetsCountsEveryFailure() {
        serve(request -> 502);
        kind("max_attempts = 3");
        outbox.enqueue("--kind", "api", "-d", "x");

        cron(5, 10);

        assertThat(field(1, "parked_reason")).isEqualTo("exhausted");
        assertThat(server.requests()).hasSize(3);
    }

    @Test
    void anOutageLeavesOneOperationExposedToAServerThatForgetsKeys() {
        serve(request -> 502);
        kind("key_lifetime = \"24h\"");
        outbox.enqueueLines(Driver.numbers(5), "--kind", "api", "-X", "POST");

        cron(20, 60);

        assertThat(server.bodies()).containsOnly("0");
    }

    @Test
    void aCommandThatFailsForEverythingIsAnOutageToo() throws IOException {
        outbox.configure("[kinds.api]\nexec = [\"sh\", \"-c\", \"test -e up && cat >> got\"]");
        outbox.enqueueLines(Driver.numbers(5), "--kind", "api");
        cron(4, 60);

        Files.createFile(outbox.store.resolve("up"));
        cron(1, 1);

        assertThat(outbox.store.resolve("got")).hasContent("01234");
    }

    @Test
    void aDeleteThatFindsNothingInTheMiddleOfAnOutageIsNotTakenForDone() {
        for (String id : Driver.numbers(4)) {
            outbox.enqueue(url + "/" + id, "-X", "DELETE", "-d", id);
        }
        for (int status : new int[] {502, 404, 200}) {
            serve(request -> status);
            cron(2, 6);
        }

        assertThat(accepted).isEqualTo(Driver.numbers(4));
    }

    @Test
    void aRefusalThatLeftBeforeAnotherWasAcceptedIsNoVerdict() {
        serve(request -> 200);
        outbox.call("send", url, "-d", "first").ok();
        serve(request -> 403);
        long early = outbox.enqueue(url, "--group", "a", "-d", "a");
        cron(1, 6);

        outbox.enqueue(url, "--group", "b", "-d", "b");
        server.answer(request ->
                request.text().equals("a") ? Server.after(Duration.ofMillis(300), Server.status(403)) : Server.OK);
        cron(1, 6);

        assertThat(outbox.state(early)).isEqualTo("pending");
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 429})
    void oneThatIsAlwaysToldToComeBackLetsItsLaneDrainUnderAnHourlyCron(int status) {
        server.answer(request -> request.text().equals("0") ? Server.reply(status, "", "Retry-After: 5") : Server.OK);
        outbox.enqueueLines(Driver.numbers(30), url);

        cron(9, 61);

        assertThat(outbox.count("delivered")).isEqualTo(29);
    }

    @Test
    void oneThatIsToldToWaitWhileAnotherLaneIsServedIsPassed() {
        server.answer(request -> request.text().equals("0") ? Server.reply(503, "", "Retry-After: 5") : Server.OK);
        outbox.enqueueLines(Driver.numbers(3), url);
        cron(3, 20);
        assertThat(server.bodies()).containsOnly("0");

        outbox.enqueue(url, "--group", "other", "-d", "other");
        cron(4, 20);

        assertThat(outbox.count("delivered")).isEqualTo(3);
    }
}
