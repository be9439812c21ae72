package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.support.Authority;
import outbox.support.Driver;
import outbox.support.FlakyLink;
import outbox.support.Scenario;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.TusMock;

class BudgetTest extends Scenario {
    private void enqueue(int bytes, Object... flags) {
        outbox.feed("x".repeat(bytes), "enqueue", "--kind", "api", "-T", "-", "-X", "POST", List.of(flags))
                .ok();
    }

    private List<Integer> sizes() {
        return server.bodies().stream().map(String::length).toList();
    }

    @Test
    void whatDoesNotFitWaitsWhatFitsGoesAndWhatNeverWillParks() {
        outbox.configure("budget = \"100kB/day\"\n[kinds.api]\nurl = \"" + url + "\"");
        enqueue(60_000, "--group", "a");
        enqueue(60_001, "--group", "b");
        enqueue(200_000, "--group", "c");
        enqueue(10, "--group", "d");
        assertThat(outbox.call("run", "--drain").expect(1).err())
                .contains("#2 does not fit", "more than all of the store's budget");
        assertThat(sizes()).containsExactlyInAnyOrder(60_000, 10);
        outbox.clock.jump(Duration.ofDays(-400));
        outbox.call("run", "--now").expect(75);
        outbox.clock.jump(Duration.ofDays(401));
        outbox.call("run").ok();
    }

    @Test
    void anAttemptThatIsKilledStaysCharged() {
        kind("budget = \"100kB/month\"");
        enqueue(60_000);
        claimAndDie();
        outbox.call("recover", "--force").ok();
        assertThat(outbox.call("run").expect(75).err()).contains("budget");
        kind("budget = \"200kB/month\"");
        outbox.call("run").ok();
    }

    @Test
    void aBatchIsCutToWhatIsLeft() {
        kind("budget = \"5kB/day\"", "batch = { format = \"lines\" }");
        outbox.enqueueLines(Collections.nCopies(10, "x".repeat(999)), "--kind", "api");
        outbox.call("run").expect(75);
        assertThat(sizes()).containsExactly(4000);
    }

    @Test
    void anUploadLargerThanTheBudgetGoesOnEachDay() {
        List<Body> completed = new ArrayList<>();
        server.answer(new TusMock(completed::add)::answer);
        kind("budget = \"1MiB/day\"", "upload = \"tus\"");
        enqueue(2_500_000);
        for (int code : List.of(75, 75, 0)) {
            outbox.call("run").expect(code);
            outbox.clock.advance(Duration.ofDays(1));
        }
        assertThat(completed).hasSize(1);
    }

    @Test
    void theCountIsThatOfARelayWithTlsAndFailuresIncluded() throws Exception {
        Authority authority = new Authority();
        Authority.writePem(directory.resolve("ca.pem"), authority.certificate);
        Server secure = closing(new Server()
                .inTurn(Server.status(500), Server.DROP, Server.reply(200, "y".repeat(900)))
                .start(authority.serverContext("127.0.0.1"), false));
        FlakyLink relay = closing(new FlakyLink(secure.port(), Long.MAX_VALUE));
        outbox.enqueueLines(Driver.numbers(20), "https://127.0.0.1:" + relay.port(), "--cacert", "ca.pem");
        outbox.call("run", "--drain", FAST).ok();
        assertThat(outbox.count("sent_bytes")).isCloseTo(relay.carried(), Percentage.withPercentage(2));
    }

    @Test
    void aBodyThatWaitsOnABudgetIsCompressedOnlyOnce() throws IOException {
        kind("budget = \"100kB/day\"", "gzip = true");
        byte[] noise = new byte[60_000];
        for (int seed = 0; seed < 2; seed++) {
            new Random(seed).nextBytes(noise);
            outbox.feed(Body.of(noise).open(), "enqueue", "--kind", "api", "-T", "-")
                    .ok();
        }
        outbox.call("run").expect(75);

        // Any further reading of the body would find it gone, and park it.
        Scratch.delete(outbox.store.resolve("bodies"));

        assertThat(outbox.call("run").expect(75).err()).contains("#2 does not fit");
        assertThat(outbox.call("status").ok().out()).contains("#2 does not fit");
    }

    @Test
    void aBodyThatFitsOnlyCompressedGoes() {
        kind("budget = \"100kB/day\"", "gzip = true");
        enqueue(500_000);

        outbox.call("run").ok();

        assertThat(outbox.count("sent_bytes")).isBetween(500L, 5000L);
    }
}
