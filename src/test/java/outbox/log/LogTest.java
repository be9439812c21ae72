package outbox.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.model.Trouble;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.runner.Claim;
import outbox.runner.Plan;
import outbox.runner.Runner;
import outbox.store.Store;
import outbox.store.tables.Schema;
import outbox.support.Driver;
import outbox.support.Fixture;
import outbox.support.InProcess;
import outbox.support.Server;
import outbox.support.Stores;

class LogTest extends LogScenario {
    /** Leaves the kind "api" with a link that is dead while the file "down" exists. */
    private Path switchableLink() {
        outbox.configure("[kinds.api]\nexec = ['sh', '-c', 'test ! -e %s/down || exit 69']".formatted(directory));
        return directory.resolve("down");
    }

    @Test
    void itTellsOfAnOutageItsEndAParkingAndWhoDiscardedThatWithoutASecret() {
        server.answer(request -> Server.reply(502, "upstream is away"));
        outbox.enqueueLines(Driver.numbers(20), url + "/?api_key=HUSH");
        cron(6);
        assertThat(log().get(0).get("until").isNull()).isTrue();
        server.answer(request ->
                request.text().equals("7") ? Server.reply(422, "no such sku at " + request.target()) : Server.OK);
        cron(2);
        outbox.environment.put("SUDO_USER", "alice");
        outbox.call("discard", "--all").ok();

        assertThat(story()).containsExactly("outage 1", "online 1", "parked 1", "discard 1");
        assertThat(outbox.call("log").ok().out())
                .containsSubsequence("502", "(until ", "is back after", "#8 rejected", "no such sku", "by alice as")
                .doesNotContain("HUSH");
    }

    @Test
    void aPlainEnqueueAndDeliveryRunNoStatementOnTheLog() {
        try (Store store = Stores.open(outbox.store, outbox.clock)) {
            store.create();
            // Any statement on the log now fails, until this connection closes.
            store.write(transaction -> transaction.sql.update("CREATE TEMP VIEW log AS SELECT 1"));
            Content request = new Content("POST", url, Headers.of(List.of()), null);
            NewOperation draft = EnqueueOptions.of(StoreConfig.DEFAULT, "api", "", request, null)
                    .draft(Body.of("x"));
            new Intake(store, outbox.clock, new Random(1)).admit(draft, StoreConfig.DEFAULT, null);
            Runner runner = new Runner(
                    store,
                    () -> StoreConfig.DEFAULT,
                    Plan.of(Plan.Mode.ONCE),
                    outbox.clock,
                    new Random(1),
                    event -> {});
            Claim claim = runner.step(List.of()).claims().get(0);
            runner.step(List.of(
                    new Claim.Finished(claim, Outcome.of(Outcome.Type.DONE, "").withStatus(200))));
            assertThatThrownBy(() -> new Log(store, outbox.clock).entries()).hasMessageContaining("no such column");
        }
        assertThat(outbox.state(1)).isEqualTo("delivered");
    }

    @Test
    void aDeadLinkIsOneEntryHoweverOftenItIsTriedAndNoNewsUnderCron() {
        server.close();
        outbox.enqueue(url, "-d", "x");
        assertThat(cron(1)).isEmpty();
        List<JsonNode> first = log();
        assertThat(cron(5)).isEmpty();
        assertThat(log()).isEqualTo(first);
        assertThat(story()).containsExactly("offline 1");
    }

    @Test
    void aLinkThatFlapsIsCountedInTwoEntries() throws IOException {
        Path down = switchableLink();
        for (int flap = 0; flap < 3; flap++) {
            outbox.enqueue("--kind", "api", "-d", flap);
            Files.createFile(down);
            cron(1);
            Files.delete(down);
            cron(1);
        }
        assertThat(story()).containsExactly("offline 3", "online 1");
        assertThat(detail(1)).contains("is back after 5m");

        outbox.enqueue("--kind", "api", "-d", "x");
        Files.createFile(down);
        cron(1);
        assertThat(story()).containsExactly("offline 4");
    }

    @Test
    void theLastWordOnADestinationIsItsPresentStateAndEachReturnHasItsOwnTimeAndLength() {
        Destination api = new Destination("api", "");
        Event back = new Event.Recovered(api);
        record(new Event.Troubled(api, Trouble.OUTAGE, "502"));
        outbox.clock.advance(Duration.ofMinutes(2));
        record(back, new Event.Troubled(api, Trouble.OFFLINE, "refused"));
        outbox.clock.advance(Duration.ofMinutes(7));
        record(back);
        assertThat(story()).containsExactly("outage 1", "online 1", "offline 1", "online 1");
        assertThat(detail(1)).contains("after 2m");
        assertThat(detail(3)).contains("after 7m");
        assertThat(log().get(3).get("at")).isEqualTo(log().get(3).get("until"));

        record(new Event.Troubled(api, Trouble.OUTAGE, "502"));
        assertThat(story()).containsExactly("offline 1", "online 1", "outage 2");
        record(back);
        assertThat(story()).containsExactly("offline 1", "online 1", "outage 2", "online 1");
    }

    @Test
    void theNextRunLogsAResidentRunnerThatWasKilledAndNotOneThatWasStopped() {
        outbox.startRunner("--watch").stop().ok();
        cron(1);
        assertThat(story()).isEmpty();

        try (Store store = Stores.open(outbox.store, outbox.clock)) {
            new Attendance(store, outbox.clock).noteStart(/* resident= */ true);
        }
        cron(2);
        assertThat(story()).containsExactly("killed 1");
    }

    @Test
    void aMassExpiryAndItsDiscardAreOneEntryEach() {
        outbox.enqueueLines(Driver.numbers(350), url, "--ttl", "1m");
        outbox.clock.advance(Duration.ofMinutes(2));
        cron(1);
        outbox.call("discard", "--all").ok();
        assertThat(story()).containsExactly("parked 350", "discard 350");
    }

    @Test
    void errorsThatAllDifferAreToldApartOnlyAtFirst() {
        server.answer(request -> Server.reply(422, "no " + "x".repeat(1 + Integer.parseInt(request.text()))));
        outbox.enqueueLines(Driver.numbers(30), url);
        cron(1);
        assertThat(story()).hasSize(11).endsWith("parked 1", "parked 20");
    }

    @Test
    void aCapThatDropsAtEveryEnqueueIsOneEntryAndAReplacementIsNone() {
        kind("max_pending = 1", "overflow = 'drop-oldest'");
        for (int i = 0; i < 4; i++) {
            outbox.enqueue("--kind", "api", "-d", i);
            outbox.enqueue(url, "--replace", "-d", i);
        }
        assertThat(story()).containsExactly("dropped 3");
    }

    @Test
    void aBatchCountsForAllItsMembers() {
        kind("batch = { threshold = 5 }");
        server.answer(request -> Server.status(500));
        outbox.enqueueLines(Driver.numbers(5), "--kind", "api");
        outbox.call("run", "--max-attempts", "1").expect(1);
        outbox.call("retry", 3).ok();
        assertThat(story()).containsExactly("parked 5", "retry 5");
    }

    @Test
    void aFollowerThatParksWithItsParentHasAnEntryOfItsOwn() {
        server.answer(request -> Server.status(422));
        outbox.enqueue(url, "-d", "parent");
        outbox.enqueue(url, "-d", "follower", "--after", 1);
        cron(1);
        assertThat(story()).containsExactly("parked 1", "parked 1");
        assertThat(detail(1)).startsWith("#2 orphaned");
    }

    @Test
    void eachCommandThatChangesSomethingHasAnEntryWithItsUserAndCount() {
        server.answer(request -> Server.status(422));
        outbox.enqueueLines(Driver.numbers(3), url);
        cron(1);
        String export = outbox.call("export").ok().out();
        outbox.call("retry", "--all", "--dry-run").ok();
        outbox.call("amend", 1, "-d", "mended").ok();
        outbox.call("retry", 2).ok();
        outbox.call("retry", 3).ok();
        outbox.call("pause").ok();
        outbox.call("resume").ok();
        outbox.call("resume").ok();
        outbox.call("recover").ok();
        outbox.call("discard", 1, 2, 3).ok();
        outbox.feed(export, "import", "--force", "-").ok();

        assertThat(story())
                .containsExactly(
                        "parked 3",
                        "amend 1",
                        "retry 1",
                        "retry 1",
                        "pause 1",
                        "resume 1",
                        "recover 0",
                        "discard 3",
                        "import 3");
        assertThat(log().subList(1, 9))
                .allSatisfy(row ->
                        assertThat(row.get("detail").asText()).startsWith("by " + System.getProperty("user.name")));
    }

    @Test
    void aBrokenConfigIsOneEntryUntilARunFindsItMended() {
        kind();
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.configure("[kinds.api");
        outbox.enqueue("--kind", "api", "-d", "y");
        cron(2);
        assertThat(story()).containsExactly("config 1");
        kind();
        cron(2);
        assertThat(story()).containsExactly("config 1", "cleared 1");
    }

    @Test
    void aRefusalHasAnEntryAndALineThatOnlyWaitedForRoomHasNone() {
        kind("max_pending = 2");
        CountDownLatch latch = new CountDownLatch(1);
        server.answer(request -> once(latch, Server.OK));
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        InProcess.Running feeder =
                closing(outbox.start(Body.of("1\n2\n3\n4\n").open(), "enqueue", "--lines", "--kind", "api"));
        Driver.until(() -> feeder.err().contains("waiting while the runner delivers"));
        latch.countDown();
        feeder.result().ok();
        Driver.until(() -> server.bodies().size() == 4);
        runner.stop().ok();
        assertThat(story()).isEmpty();

        outbox.feed("1\n2\n3\n", "enqueue", "--lines", "--kind", "api").expect(74);
        outbox.call("enqueue", "--kind", "api", "-d", "x").expect(74);
        assertThat(story()).containsExactly("refused 2");
        assertThat(detail(0)).contains("max_pending is 2");
    }

    @Test
    void aBodyThatIsLargerThanTheStoreIsARefusalToo() {
        outbox.configure("max_size = '1MiB'");
        outbox.enqueue(url, "-d", "x");
        outbox.feed("x".repeat(2 << 20), "enqueue", url, "--data-binary", "@-").expect(74);
        assertThat(story()).containsExactly("refused 1");
    }

    @Test
    void aFloodOfOneEventPushesOutOnlyItsOwnEntries() {
        outbox.call("pause").ok();
        addOldEntries(Log.MOST_ENTRIES - 1);
        outbox.call("resume").ok();
        assertThat(story()).hasSize(Log.MOST_ENTRIES).startsWith("pause 1").endsWith("resume 1");
    }

    @Test
    void theLogTakesNoRoomFromOperationsAndAFullStoreStillNotesARefusalAndDrains() {
        outbox.configure("max_size = '1MiB'");
        outbox.enqueue(url, "-d", "first");
        addOldEntries(900);
        outbox.enqueue(url, "-d", "x".repeat(800_000));
        assertThat(log().size()).isLessThan(450);

        outbox.call("enqueue", url, "-d", "x".repeat(100_000)).expect(74);
        assertThat(story()).endsWith("refused 1");
        assertThat(outbox.call("run").ok().out()).startsWith("2 delivered");
    }

    @Test
    void aSalvageKeepsTheLogAndAddsWhatItSaved() throws IOException {
        outbox.enqueue(url, "-d", "x");
        outbox.call("pause").ok();
        try (FileChannel file = FileChannel.open(outbox.store.resolve("outbox.db"), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(Schema.PAGE_SIZE), 0);
        }
        assertThat(story()).containsExactly("pause 1", "salvaged 1");
        assertThat(detail(1)).contains("Saved 1 undelivered operation; none was lost");
    }

    @Test
    void aStoreOfFormat2BeginsWithAnEmptyLogAndItsOutageEntersItAtTheNextAttempt() throws IOException {
        Fixture.unpack("format-2-outage.zip", directory);
        outbox.clock.jump(Duration.between(outbox.clock.now(), Instant.parse("2026-12-31T21:35:00Z")));
        outbox.configure("[defaults]\nurl = '" + url + "'");
        assertThat(story()).isEmpty();
        server.answer(request -> Server.status(500));
        outbox.call("run", "--kind", "down", "--now").expect(75);
        server.answer(request -> Server.OK);
        outbox.call("run", "--kind", "down", "--now").ok();
        assertThat(story()).containsExactly("outage 1", "online 1");
    }

    @Test
    void timesAndKindsChooseEntriesAndATroubleCountsForAsLongAsItLasts() {
        record(new Event.Gap("a.log", "a", "rotated away"), new Event.Fault("b.log", "b", "permission denied"));
        outbox.clock.advance(Duration.ofHours(3));
        Instant between = outbox.clock.now();
        outbox.clock.advance(Duration.ofHours(3));
        outbox.call("pause").ok();

        assertThat(story("--since", between)).containsExactly("fault 1", "pause 1");
        assertThat(story("--until", "3h")).containsExactly("gap 1", "fault 1");
        assertThat(story("--kind", "a")).containsExactly("gap 1");
        assertThat(outbox.call("log", "--since", "yesterday").expect(64).err()).contains("--since");
    }

    @Test
    void aRequestThatWasNotKeptIsNotedWithoutItsQueryOrPasswordAndItsTextIsEscaped() {
        record(new Event.NotKept("api", "GET", "https://me:HUSH@api.example.com/in?t=HUSH", "\033[2Jfailed"));
        assertThat(story()).containsExactly("not-kept 1");
        assertThat(outbox.call("log").out())
                .contains("api.example.com/in", "\\x1b[2Jfailed")
                .doesNotContain("HUSH", "\033");
    }

    @Test
    void recordingInAStoreThatCannotBeUsedFailsNobody() throws IOException {
        Files.writeString(outbox.store, "in the way");
        record(new Event.NotKept("api", "GET", url, "failed"));
        assertThat(outbox.store).hasContent("in the way");
    }
}
