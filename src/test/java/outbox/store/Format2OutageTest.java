package outbox.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import outbox.support.Fixture;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

/**
 * The fixture is a store that 0.2.0 left during outages. It must never be written again. It holds a rejected PUT (1),
 * two kept PUTs to one URL (3, 4), two notices (6, 7), a request that was refused where the like of it had worked (8),
 * a lane that has failed twice (9 to 12), a Retry-After of 50 minutes (13), and a user's request with the method ABORT.
 */
class Format2OutageTest extends Scenario {
    private static final Instant LEFT_AT = Instant.parse("2026-12-31T21:34:56Z");

    @BeforeEach
    void unpack() throws IOException {
        Fixture.unpack("format-2-outage.zip", directory);
        outbox.clock.jump(Duration.between(outbox.clock.now(), LEFT_AT));
        outbox.configure("""
                [defaults]
                url = "%s"
                notify = { parked = "alerts" }
                [kinds.alerts]
                [kinds.kept]
                keep_delivered = "7d"
                """.formatted(url));
    }

    @Test
    void itListsAndVerifiesAsItDidButForTheOptionThatMarkedANotice() throws IOException {
        String listing = Files.readString(directory.resolve("list.jsonl"));

        assertThat(outbox.call("list", "--state", "all", "--json", "--reveal")
                        .ok()
                        .all())
                .isEqualTo(listing.replace("\"options\":{\"notice\":\"\"},", ""));
        assertThat(outbox.call("recover", "--verify").ok().all()).startsWith("11 operations verified, 0 invalid");
    }

    @Test
    void aNoticeThatParksStillCausesNoOther() {
        server.answer(request -> Server.status(422));
        outbox.call("resume", "--kind", "alerts").ok();

        outbox.call("run", "--kind", "alerts").expect(1);

        assertThat(server.keys()).containsExactly(field(6, "key"), field(7, "key"));
        assertThat(outbox.call("list", "--ids", "--kind", "alerts").ids()).containsExactly(6L, 7L);
    }

    @Test
    void aNoticeThatWasDamagedBeforeIsStillNotSent() throws IOException {
        Path database = outbox.store.resolve("outbox.db");
        Files.writeString(
                database,
                Files.readString(database, ISO_8859_1).replace("application/json", "application/jsom"),
                ISO_8859_1);
        outbox.call("resume", "--kind", "alerts").ok();

        assertThat(outbox.call("run", "--kind", "alerts").expect(1).err()).contains("checksum");
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aUsersRequestWithTheMethodAbortIsStillAUsers() {
        outbox.call("run", "--kind", "plain").ok();

        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("ABORT");
        assertThat(outbox.count("delivered")).isEqualTo(4);
    }

    @Test
    void aLaneInMidOutageKeepsItsBackoffAndItsOrder() {
        outbox.call("run", "--kind", "down").expect(75);
        assertThat(server.requests()).isEmpty();
        assertThat(field(9, "may_have_been_applied")).isEqualTo("true");

        server.inTurn(Server.status(500), Server.OK);
        outbox.call("run", "--kind", "down", "--now").expect(75);
        outbox.call("run", "--kind", "down", "--now").ok();

        assertThat(server.bodies()).containsExactly("0", "0", "1", "2", "3");
    }

    @Test
    void nothingLiftsARetryAfter() {
        outbox.call("run", "--kind", "later", "--now").expect(75);
        assertThat(server.requests()).isEmpty();

        outbox.clock.advance(Duration.ofMinutes(50));

        outbox.call("run", "--kind", "later").ok();
        assertThat(server.bodies()).containsExactly("throttled");
    }

    @Test
    void aRefusalAtAnAddressThatHadWorkedIsStillTakenForAnOutage() {
        server.answer(request -> Server.status(403));

        outbox.call("run", "--kind", "quota", "--now").expect(75);

        assertThat(server.bodies()).containsExactly("refused");
        assertThat(outbox.state(8)).isEqualTo("pending");
    }

    @Test
    void noOldWriteUndoesANewerOne() {
        outbox.enqueue("/doc", "--kind", "api", "-X", "PUT", "-d", "newer");
        outbox.call("run", "--kind", "api").ok();

        outbox.call("retry", 1).expect(65);
        outbox.call("retry", 3, "--state", "delivered").expect(65);
    }

    @Test
    void aLaneThatWasTryingALaterOperationStartsAgainFromItsOldest() {
        Raw.execute(
                outbox.store,
                "UPDATE lane SET (next, detour_from, frontier, tries) = (11, 11, 11, 2) WHERE kind = 'down'");

        assertThat(outbox.call("run", "--kind", "down", "--now").ok().err()).doesNotContain("damaged");

        assertThat(server.bodies()).containsExactly("0", "1", "2", "3");
    }

    @Test
    void aLaterOperationThatWasInFlightWaitsOutItsLeaseAndThenGoesInItsPlace() {
        long now = LEFT_AT.toEpochMilli();
        Raw.execute(outbox.store, """
                UPDATE lane SET (stage, next, claimed, claimed_at, lease_until, lease_length, backoff_until, backoff_length)
                    = ('claimed', 11, 11, %d, %d, 60000, 0, 0) WHERE kind = 'down'
                """.formatted(now, now + 60_000));
        assertThat(Stream.of(9, 11).map(outbox::state)).isEqualTo(List.of("pending", "in_flight"));
        outbox.call("run", "--kind", "down").expect(75);

        outbox.clock.advance(Duration.ofMinutes(2));

        assertThat(outbox.call("run", "--kind", "down").ok().err()).doesNotContain("damaged");
        assertThat(server.bodies()).containsExactly("0", "1", "2", "3");
    }
}
