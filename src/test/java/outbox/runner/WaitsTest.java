package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

class WaitsTest extends Scenario {
    @Test
    void aSinglePassTriesEachOperationOnce() {
        server.answer(request ->
                request.text().equals("slow") ? Server.after(Duration.ofMillis(200), Server.OK) : Server.status(500));
        outbox.enqueue(url, "-d", "slow", "--group", "a");
        outbox.enqueue(url, "-d", "failing", "--group", "b");
        outbox.call("run", "--backoff", "1ms").expect(75);
        assertThat(server.bodies()).containsExactlyInAnyOrder("slow", "failing");
    }

    @Test
    void aBackoffIsStoredUntilItEndsOrIsLifted() {
        server.answer(request -> Server.status(500));
        outbox.enqueue(url, "-d", "x");
        outbox.call("run", "--backoff", "4m").expect(75);
        outbox.clock.advance(Duration.ofMinutes(1));
        outbox.call("run").expect(75);
        assertThat(server.requests()).hasSize(1);
        outbox.clock.advance(Duration.ofMinutes(3));
        outbox.call("run", "--backoff", "4m").expect(75);
        outbox.call("run", "--now").expect(75);
        assertThat(server.requests()).hasSize(3);
    }

    @Test
    void discardingAHeadThatBacksOffFreesItsLane() {
        server.inTurn(Server.status(500), Server.OK);
        outbox.enqueueLines(Driver.numbers(2), url);
        outbox.call("run", "--backoff", "4m").expect(75);
        outbox.call("discard", 1).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "1");
    }

    @Test
    void aDeadRunnersClaimWaitsOutItsLeaseAndCountsAsAnAttempt() {
        outbox.enqueueLines(Driver.numbers(2), url);
        claimAndDie();
        outbox.call("run", "--now").expect(75);
        assertThat(outbox.call("recover").ok().out()).startsWith("0 ");
        outbox.call("discard", 1).expect(65);
        assertThat(server.requests()).isEmpty();
        outbox.clock.advance(Duration.ofSeconds(61));
        assertThat(outbox.call("recover").ok().out()).startsWith("1 ");
        assertThat(outbox.call("recover").ok().out()).startsWith("0 ");
        assertThat(List.of(field(1, "state"), field(1, "attempts"), field(1, "may_have_been_applied")))
                .containsExactly("pending", "1", "true");
    }

    @Test
    void anOperationThatKeepsKillingItsRunnerParks() {
        kind("max_attempts = 2");
        outbox.enqueue("--kind", "api", "-d", "x");
        for (int i = 0; i < 2; i++) {
            claimAndDie();
            outbox.call("recover", "--force").ok();
        }
        assertThat(field(1, "parked_reason")).isEqualTo("exhausted");
    }

    @Test
    void aLiveRunnerRenewsItsLeaseAndIsLeftAlone() {
        CountDownLatch release = new CountDownLatch(1);
        server.answer(request -> once(release, Server.OK));
        outbox.enqueue(url, "-d", "x");
        InProcess.Running runner = closing(outbox.startRunner());
        Driver.until(() -> !server.requests().isEmpty());
        outbox.clock.advance(Duration.ofMinutes(10));
        Driver.until(() -> Raw.number(outbox.store, "SELECT lease_until FROM lane")
                > outbox.clock.now().toEpochMilli());
        outbox.call("run").expect(75);
        outbox.call("recover", "--force").expect(75);
        assertThat(outbox.state(1)).isEqualTo("in_flight");
        release.countDown();
        runner.result().ok();
        assertThat(server.requests()).hasSize(1);
    }

    @Test
    void afterATimeoutTheLaneRestsWhateverNowOrDiscardSay() {
        server.inTurn(Server.HANG, Server.OK);
        outbox.enqueueLines(Driver.numbers(2), url);
        outbox.call("run", "--timeout", "200ms", "--lease", "1m").expect(75);
        outbox.call("discard", "--all", "--state", "pending").ok();
        outbox.enqueue(url, "-d", "later");
        outbox.call("run", "--now").expect(75);
        assertThat(server.bodies()).containsExactly("0");
        outbox.clock.advance(Duration.ofMinutes(1));
        outbox.call("run").ok();
    }

    @Test
    void aClockThatWasDaysAheadStallsNothing() {
        Server down = closing(new Server());
        server.inTurn(Server.status(500), Server.OK);
        outbox.clock.jump(Duration.ofDays(30));
        outbox.enqueue(url, "-d", "backoff");
        outbox.enqueue(down.url(), "-d", "offline");
        outbox.call("run", "--backoff", "1m").expect(75);
        outbox.enqueue(url, "--group", "other", "-d", "lease");
        claimAndDie();
        down.start();

        outbox.clock.jump(Duration.ofDays(-30));
        outbox.call("run").expect(75);
        assertThat(server.requests()).hasSize(1);
        outbox.clock.advance(Duration.ofSeconds(61));
        outbox.call("run").ok();
        assertThat(outbox.count("delivered")).isEqualTo(3);
    }

    @Test
    void aBootInThePastExpiresNothingOnceTheClockIsCorrected() {
        Server down = closing(new Server());
        outbox.enqueue(down.url(), "-d", "x", "--ttl", "1h");
        outbox.clock.jump(Duration.ofDays(-3650));
        outbox.call("run").expect(75);
        outbox.clock.jump(Duration.ofDays(3650));
        down.start();
        outbox.call("run", "--now").ok();
        assertThat(down.bodies()).containsExactly("x");
    }

    @Test
    void aTtlSetWhileTheClockWasAheadStillEnds() {
        outbox.clock.jump(Duration.ofDays(30));
        outbox.enqueue(closing(new Server()).url(), "-d", "x", "--ttl", "1h");
        outbox.clock.jump(Duration.ofDays(-30));
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(2));
        outbox.call("run").expect(1);
        assertThat(field(1, "parked_reason")).isEqualTo("expired");
    }

    @Test
    void retryingAnExpiredOperationSendsIt() {
        kind("ttl = \"1m\"");
        outbox.enqueueLines(Driver.numbers(250), "--kind", "api");
        outbox.clock.advance(Duration.ofMinutes(2));
        assertThat(outbox.call("run", "--json").expect(1).row().get("parked").asInt())
                .isEqualTo(250);
        outbox.call("retry", "--reason", "expired").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).isEqualTo(Driver.numbers(250));
    }

    @Test
    void anUnansweredAttemptOlderThanTheServersMemoryParksUntilAPersonDecides() {
        server.inTurn(Server.DROP, Server.OK);
        kind("key_lifetime = \"24h\"");
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(25));
        outbox.call("run").expect(1);
        assertThat(field(1, "parked_reason")).isEqualTo("uncertain");
        outbox.call("retry", 1).ok();
        outbox.call("run").ok();
        assertThat(server.keys()).containsExactly(field(1, "key"), field(1, "key"));
    }
}
