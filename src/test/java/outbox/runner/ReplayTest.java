package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

class ReplayTest extends Scenario {
    private static final String KEEP = "keep_delivered = \"7d\"";

    @ParameterizedTest
    @ValueSource(strings = {"", "batch = { size = 2 }"})
    void whatWasDeliveredInAWindowGoesAgainUnderItsKeysOrNewOnes(String batch) {
        kind(KEEP, batch);
        outbox.call("send", "--kind", "api", "-d", "9").ok();
        outbox.clock.advance(Duration.ofHours(1));
        Instant deploy = outbox.clock.now();
        outbox.enqueueLines(Driver.numbers(2), "--kind", "api");
        outbox.call("run").ok();
        List<Server.Seen> lost = server.writes().subList(1, server.writes().size());
        kind(KEEP, "batch = { size = 5 }");
        outbox.call("retry", "--state", "delivered", "--since", deploy).ok();
        outbox.call("run").ok();
        assertThat(server.writes().subList(1 + lost.size(), server.writes().size()))
                .extracting(request -> request.key() + request.text())
                .isEqualTo(lost.stream()
                        .map(request -> request.key() + request.text())
                        .toList());
        outbox.call("retry", "--state", "delivered", "--since", deploy, "--new-key")
                .ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).endsWith("[0,1]");
        assertThat(server.keys())
                .containsOnlyOnce(server.keys().get(server.keys().size() - 1));
        assertThat(outbox.call("recover", "--verify").ok().err()).isEmpty();
    }

    @Test
    void afterItsTimeOnlyTheReceiptIsLeft() throws IOException {
        kind(KEEP);
        outbox.call("send", "--kind", "api", "-H", "Authorization: HUSH", "-d", "SALE".repeat(10_000))
                .ok();
        assertThat(outbox.call("show", 1, "--body").ok().out()).startsWith("SALE");
        outbox.call("retry", 1).expect(65);
        outbox.clock.advance(Duration.ofDays(8));
        outbox.call("run").ok();
        assertThat(outbox.call("retry", 1, "--state", "delivered").expect(65).err())
                .contains("keep_delivered");
        assertThat(outbox.storedBytes()).doesNotContain("HUSH", "SALE");
    }

    @Test
    void theOldestGiveWayBeforeAnythingIsRefused() {
        outbox.configure("max_size = \"3MiB\"\n[defaults]\n" + KEEP);
        for (int i = 0; i < 60; i++) {
            outbox.call("send", url, "-d", "x".repeat(100_000)).ok();
        }
        outbox.call("show", 1, "--body").expect(65);
        outbox.call("show", 55, "--body").ok();
        outbox.call("status", "--check").ok();
    }

    @Test
    void anOldWriteIsNotPutOverANewOne() {
        kind(KEEP);
        outbox.enqueueLines(Driver.numbers(2), "--kind", "api", "-X", "PUT");
        outbox.call("run").ok();
        assertThat(outbox.call("retry", 1, "--state", "delivered").expect(65).err())
                .contains("#2");
        outbox.call("retry", "--state", "delivered").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "1", "0", "1");
    }

    @Test
    void aDateStandsForItsWholeDay() {
        outbox.enqueue(url);
        LocalDate today = LocalDate.ofInstant(Instant.parse(field(1, "enqueued_at")), ZoneId.systemDefault());
        assertThat(outbox.call("list", "--ids", "--since", today, "--until", today)
                        .ids())
                .containsExactly(1L);
        assertThat(outbox.call("list", "--ids", "--until", today.minusDays(1) + " 23:59+14:00")
                        .ok()
                        .ids())
                .isEmpty();
        outbox.call("list", "--since", "2026-02-30").expect(64);
    }

    @Test
    void amendChangesOnlyTheUrlsThatNeedIt() {
        kind();
        outbox.enqueue("http://old.invalid/v1/a/v1");
        outbox.enqueue("--kind", "api", "/v3");
        outbox.call("amend", "--all", "--origin", url).ok();
        assertThat(outbox.call("amend", "--all", "--replace-url", "/v1", "/v2")
                        .ok()
                        .out())
                .startsWith("1 operation ");
        outbox.call("amend", "--all", "--replace-url", "/v2", " ").expect(65);
        outbox.call("run").ok();
        assertThat(server.requests()).extracting(Server.Seen::target).containsOnly("/v2/a/v1", "/v3");
    }

    @Test
    void aFollowerWaitsForItsParentAgainAndIsNotSentWithAStaleValue() {
        Server.Reply created = Server.reply(200, "{\"id\":41}");
        server.inTurn(created, created, Server.status(422), created);
        kind(KEEP);
        outbox.enqueue("--kind", "api", "-d", "form");
        outbox.enqueue("--kind", "api", "--group", "b", "--bind", "id=1:/id", "-d", "{{id}}");
        outbox.call("run").ok();
        assertThat(outbox.call("retry", 1, 2, "--state", "delivered", "--new-key")
                        .expect(65)
                        .err())
                .contains("old reply");
        outbox.call("retry", "--state", "delivered").ok();
        outbox.call("run").expect(1);
        outbox.call("retry", 1).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("form", "41", "form", "form", "41");
    }

    @Test
    void discardTakesAKeptSecretOffTheDiskEarly() throws IOException {
        kind(KEEP);
        outbox.call("send", "--kind", "api", "-H", "Authorization: HUSH", "-d", "x")
                .ok();
        outbox.call("discard", "--state", "delivered").ok();
        assertThat(outbox.storedBytes()).doesNotContain("HUSH");
        assertThat(outbox.state(1)).isEqualTo("delivered");
    }
}
