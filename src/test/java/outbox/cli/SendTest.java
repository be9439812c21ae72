package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class SendTest extends Scenario {
    @Test
    void itSendsItsOwnLaneUpToItselfDespiteABackoff() {
        server.inTurn(Server.status(500), Server.reply(200, "early"), Server.reply(200, "late"));
        assertThat(outbox.call("send", url, "-d", "1").ok().err())
                .startsWith("outbox: queued as #1, and not delivered yet.")
                .contains("500", "`outbox run` will send it");
        outbox.enqueue(url, "--group", "other", "-d", "other");
        assertThat(outbox.call("send", url, "-d", "2", "-o", "reply").ok().all())
                .isEmpty();
        assertThat(directory.resolve("reply")).hasContent("late");
        assertThat(server.bodies()).containsExactly("1", "1", "2");
    }

    @Test
    void onlyItsOwnParkingIsAFailure() {
        server.answer(request -> Server.reply(request.text().equals("bad") ? 422 : 200, "words"));
        outbox.enqueue(url, "-d", "bad");
        outbox.call("send", url, "-d", "good").ok();
        Result rejected = outbox.call("send", url, "-d", "bad").expect(1);
        assertThat(rejected.out()).isEqualTo("words");
        assertThat(rejected.err())
                .isEqualTo(
                        "outbox: #3 was rejected: 422 words\nSee it with `outbox show 3`, then amend, retry or discard it.\n");
        assertThat(outbox.call("send", "-f", url, "-d", "bad").expect(1).out()).isEmpty();
    }

    @Test
    void aServerThatHangsLeavesItQueuedWithinMaxTime() {
        server.answer(request -> Server.HANG);
        assertThat(outbox.call("send", url, "-m", "0.3").ok().err()).contains("queued as #1");
        assertThat(outbox.state(1)).isEqualTo("pending");
    }

    @Test
    @Tag("slow")
    void aServerThatIsKnownToBeSilentHoldsNoCall() {
        server.answer(request -> Server.HANG);
        outbox.call("send", url, "-d", "1", "-m", "0.3").ok();
        outbox.clock.advance(Duration.ofMinutes(5));

        // Its own limit would outlast the server's silence, which ends with a dropped connection.
        assertThat(outbox.call("send", url, "-d", "2", "-m", "1h").ok().err()).contains("queued as #2");
        assertThat(field(1, "last_error")).contains("stopped before the server answered");
    }

    @Test
    void itLeavesAnEarlierUploadThatItMightHaveToCutOffToARun() {
        outbox.feed("x".repeat(1 << 20), "enqueue", url, "-d", "@-").ok();

        outbox.call("send", url, "-d", "small", "--require-delivery").expect(75);
        assertThat(server.requests()).isEmpty();
        outbox.call("send", url, "-d", "patient", "-m", "5m", "--require-delivery")
                .ok();
    }

    @Test
    void itDoesNotWaitForARunnerThatIsBusyWithAnotherKind() {
        CountDownLatch answer = new CountDownLatch(1);
        server.answer(request -> request.text().equals("urgent") ? once(answer, Server.OK) : Server.OK);
        kind("priority = 1");
        outbox.enqueue("--kind", "api", "-d", "urgent");
        closing(outbox.startRunner("--watch"));
        Driver.until(() -> !server.requests().isEmpty());

        InProcess.Running call =
                closing(outbox.start(InputStream.nullInputStream(), "send", url, "-d", "x", "-m", "1h"));
        Driver.until(() -> {
            outbox.clock.advance(Duration.ofMillis(100));
            return call.err().contains("queued as #2");
        });
        answer.countDown();
        Driver.until(() -> server.bodies().contains("x"));
    }

    @Test
    void aRunWaitsForACallToEndAndThenSendsWhatTheCallLeftAlone() {
        outbox.enqueue(url, "--kind", "backlog", "-d", "old");
        CountDownLatch answer = new CountDownLatch(1);
        server.answer(request -> once(answer, Server.OK));
        closing(outbox.start(InputStream.nullInputStream(), "send", url, "-d", "slow"));
        Driver.until(() -> !server.requests().isEmpty());

        InProcess.Running run = closing(outbox.start(InputStream.nullInputStream(), "run"));
        outbox.call("run", "--max-time", "100ms").expect(75);
        answer.countDown();
        assertThat(run.result().ok().out()).startsWith("1 delivered");
    }

    @Test
    void aWaitSetWhileTheClockWasAheadDoesNotStallIt() {
        server.inTurn(Server.reply(429, "", "Retry-After: 60"), Server.OK);
        outbox.clock.jump(Duration.ofDays(30));
        outbox.call("send", url).ok();
        outbox.clock.jump(Duration.ofDays(-30));
        assertThat(outbox.call("send", url, "--require-delivery").expect(75).err())
                .contains("429", "next try in");
        outbox.clock.advance(Duration.ofSeconds(61));
        outbox.call("send", url, "--require-delivery").ok();
    }

    @Test
    void aRepeatedKeyPrintsTheFirstReplyAndSendsNothing() {
        server.answer(request -> Server.reply(201, "order 42"));
        for (int i = 0; i < 2; i++) {
            assertThat(outbox.call("send", url, "--key", "k").ok().out()).isEqualTo("order 42");
        }
        assertThat(server.requests()).hasSize(1);
    }

    @Test
    void anOutputFileThatCannotBeWrittenStoresNothing() {
        assertThat(outbox.call("send", url, "-o", "missing/reply").expect(66).err())
                .isEqualTo("outbox: cannot write to missing/reply; nothing was stored\n");
        assertThat(outbox.store).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCallerGetsTheLastReplyWholeAndUnmaskedAndTheStoreDoesNot(boolean besideARunner) throws IOException {
        String reply = "se/cret+17 se%2fcret%2B17 " + "x".repeat(3_000_000);
        server.inTurn(Server.reply(401, "the first attempt's"), Server.reply(200, reply));
        kind(
                "bearer = { command = [\"sh\", \"-c\", \"test -e seen && echo se/cret+17 || { touch seen; echo stale; }\"] }");
        if (besideARunner) {
            closing(outbox.startRunner("--watch"));
        }

        assertThat(outbox.call("send", "--kind", "api", "-d", "x").ok().all().equals(reply))
                .isTrue();
        assertThat(outbox.call("show", 1, "--reply").out()).startsWith("*** *** x");
    }

    @Test
    void itSaysWhatParkedOnItsWay() {
        server.inTurn(Server.reply(422, "no such sku"), Server.OK);
        outbox.enqueue(url, "-d", "bad");

        assertThat(outbox.call("send", url, "-d", "good").ok().err()).contains("#1 was rejected", "no such sku");
    }

    @Test
    void whileItWaitsForASilentServerItServesOnlyOtherCallsAndAResidentRunnerWaitsItsTurn() {
        outbox.enqueue(url, "--kind", "backlog", "-d", "old");
        CountDownLatch answer = new CountDownLatch(1);
        server.answer(request -> request.text().equals("slow") ? once(answer, Server.OK) : Server.OK);
        InProcess.Running slow =
                closing(outbox.start(InputStream.nullInputStream(), "send", url, "--kind", "a", "-d", "slow"));
        Driver.until(() -> !server.requests().isEmpty());

        outbox.call("send", url, "--kind", "b", "-d", "quick", "--require-delivery")
                .ok();
        assertThat(server.bodies()).containsExactly("slow", "quick");
        InProcess.Running resident = closing(outbox.start(InputStream.nullInputStream(), "run", "--watch"));
        Driver.until(() -> resident.err().contains("waiting for another runner"));
        answer.countDown();
        slow.result().ok();
        outbox.enqueue(url, "-d", "later");

        Driver.until(() -> server.bodies().contains("later"));
    }
}
