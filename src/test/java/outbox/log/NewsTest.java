package outbox.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import outbox.model.Event;
import outbox.store.Store;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Server;
import outbox.support.Stores;

/** What nobody has been shown is told, once. */
class NewsTest extends LogScenario {
    @Test
    void aParkingDuringASilentCallIsToldByTheNextRunAlone() {
        server.answer(request -> Server.reply(422, "no such sku"));
        outbox.call("curl", "-s", url, "-d", "x");
        assertThat(cron(3)).containsOnlyOnce("no such sku").contains("#1", "list-failed");
        outbox.call("curl", "-s", url, "-d", "y");
        assertThat(cron(2)).containsOnlyOnce("no such sku").contains("parked #2");
    }

    @Test
    void whatARunOrAnEnqueueHasPrintedIsNotToldAgain() {
        kind("max_pending = 1", "overflow = 'drop-oldest'");
        server.answer(request -> Server.reply(422, "no such sku"));
        outbox.enqueue("--kind", "api", "-d", "x");
        assertThat(outbox.call("enqueue", "--kind", "api", "-d", "y").err()).contains("dropped");
        assertThat(cron(3)).containsOnlyOnce("no such sku").doesNotContain("dropped");
    }

    @Test
    void aFaultOnThisMachineIsToldOnceAndAnotherFaultOnceMore() {
        kind("bearer = { env = 'API_TOKEN' }");
        outbox.enqueue("--kind", "api", "-d", "x");
        assertThat(cron(4)).containsOnlyOnce("API_TOKEN");
        outbox.configure("[kinds.api]\nexec = ['/no/such/command']");
        assertThat(cron(4)).containsOnlyOnce("/no/such/command");
        kind();
        assertThat(cron(2)).isEmpty();
        assertThat(story()).containsExactly("fault 1", "fault 1", "cleared 1");
    }

    @Test
    void aFaultThatARunHasExplainedIsNotToldAgain() {
        kind("bearer = { env = 'API_TOKEN' }");
        outbox.enqueue("--kind", "api", "-d", "x");
        assertThat(outbox.call("run").expect(75).err()).containsOnlyOnce("API_TOKEN");
        assertThat(cron(2)).isEmpty();
    }

    @Test
    void workThatHasWaitedForADayIsToldOnceForEachBacklog() {
        for (int backlog = 0; backlog < 2; backlog++) {
            outbox.call("pause").ok();
            outbox.enqueue(url, "-d", "x");
            outbox.clock.advance(Duration.ofHours(23));
            assertThat(cron(1)).isEmpty();
            outbox.clock.advance(Duration.ofHours(1));
            assertThat(cron(3)).containsOnlyOnce("work has waited for 24h");
            outbox.call("resume").ok();
            assertThat(cron(1)).isEmpty();
        }
    }

    @Test
    void aFaultOfASourceIsOneEntryToldOnceAndListedByStatusWhileItLasts() {
        Event fault = new Event.Fault("/var/log/app.log", "app", "permission denied");
        record(fault, fault);
        // A run of all kinds would find that no source has this fault.
        assertThat(outbox.call("run", "-q", "--kind", "other").all())
                .containsOnlyOnce("/var/log/app.log: permission denied");
        record(fault);
        assertThat(outbox.call("run", "-q", "--kind", "other").all()).isEmpty();
        assertThat(outbox.call("status").ok().out()).contains("/var/log/app.log: permission denied");
        assertThat(outbox.call("status", "--json").row().get("faults")).hasSize(1);
        outbox.call("status", "--check").expect(1);
        try (Store store = Stores.open(outbox.store, outbox.clock)) {
            assertThat(new Log(store, outbox.clock).faultySources(kind -> true)).containsExactly("/var/log/app.log");
        }

        cron(2);
        outbox.call("status", "--check").ok();
        assertThat(story()).containsExactly("fault 1", "cleared 1");
    }

    @Test
    void statusShowsEachCauseOfAGapForAWeekAndItsCheckWarnsForAnHour() {
        record(
                new Event.Gap("app.log", "app", "line 2 is over the limit"),
                new Event.Gap("app.log", "app", "line 7 is over the limit"),
                new Event.Gap("app.log", "app", "it was cut"));
        assertThat(outbox.call("status", "--check").expect(1).out()).contains("app.log: it was cut");
        outbox.clock.advance(Duration.ofDays(6));
        outbox.call("status", "--check").ok();
        assertThat(outbox.call("status").ok().out())
                .contains("app.log: line 7 is over the limit (2 times", "app.log: it was cut");
        assertThat(outbox.call("status", "--json").row().get("gaps")).hasSize(2);
        outbox.clock.advance(Duration.ofDays(2));
        assertThat(outbox.call("status").ok().out()).doesNotContain("app.log");
    }

    @Test
    void aRunWithTimeLeftCollectsWhatWaitedForRoomAndRefusesNothing(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("app.log"), "1\n2\n3\n4\n5\n");
        kind("follow = '" + file + "'", "max_pending = 2");
        assertThat(outbox.call("run", "--max-time", "1h").ok().all()).contains("5 delivered");
        assertThat(story()).isEmpty();
    }

    @Test
    void aResidentRunnerTellsWhatOthersCauseAndWhatTimeDoes() {
        outbox.call("pause").ok();
        outbox.enqueue(url, "-d", "x");
        InProcess.Running runner = closing(outbox.startRunner("--watch", "--quiet"));
        record(new Event.Gap("app.log", "app", "rotated away unread"));
        outbox.clock.advance(Duration.ofDays(1));
        Driver.until(() -> runner.err().contains("work has waited"));
        assertThat(runner.stop().ok().err())
                .containsOnlyOnce("rotated away unread")
                .containsOnlyOnce("work has waited");
        assertThat(cron(1)).isEmpty();
    }

    private String enqueueAfter(Duration time) {
        outbox.clock.advance(time);
        return outbox.call("enqueue", url, "-d", "x").ok().err();
    }

    @Test
    void aQueueThatNothingSendsSaysSoOnceADay() {
        assertThat(enqueueAfter(Duration.ZERO)).isEmpty();
        assertThat(enqueueAfter(Duration.ofMinutes(50))).isEmpty();
        assertThat(enqueueAfter(Duration.ofMinutes(70)))
                .contains("queued as #3. 2 others have waited for up to 2h", "`outbox service install`");
        assertThat(enqueueAfter(Duration.ofHours(23))).isEmpty();
        assertThat(enqueueAfter(Duration.ofHours(2))).contains("service install");
    }

    @Test
    void aRunOrALiveRunnerSilencesThatAndASendDoesNot() {
        server.close();
        enqueueAfter(Duration.ZERO);
        outbox.clock.advance(Duration.ofHours(2));
        cron(1);
        assertThat(enqueueAfter(Duration.ZERO)).isEmpty();
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        assertThat(enqueueAfter(Duration.ofHours(2))).isEmpty();
        runner.stop().ok();

        outbox.clock.advance(Duration.ofHours(2));
        String bySend = outbox.call("send", url, "-d", "x").err();
        assertThat(bySend + enqueueAfter(Duration.ZERO)).containsOnlyOnce("service install");
    }

    @Test
    void aRunUnderAClockThatWasYearsAheadDoesNotSilenceItForYears() {
        outbox.enqueue(url, "-d", "x");
        cron(1);
        outbox.clock.jump(Duration.ofDays(4000));
        cron(1);
        outbox.clock.jump(Duration.ofDays(-4000));
        enqueueAfter(Duration.ZERO);
        assertThat(enqueueAfter(Duration.ofHours(2))).contains("service install");
    }

    @Test
    void anIdleRunShowsInStatusAndWritesNothingToTheDatabase() throws IOException {
        outbox.enqueue(url, "-d", "x");
        assertThat(outbox.call("status", "--json").row().get("last_run_at").isNull())
                .isTrue();
        cron(1);
        String before = outbox.storedBytes();
        outbox.clock.advance(Duration.ofHours(5));
        Instant start = outbox.clock.now().truncatedTo(ChronoUnit.SECONDS);
        outbox.call("run").ok();
        assertThat(outbox.storedBytes()).isEqualTo(before);
        assertThat(Instant.parse(
                        outbox.call("status", "--json").row().get("last_run_at").asText()))
                .isBetween(start, outbox.clock.now());
    }

    @Test
    void theCheckWarnsOfAStoreThatIsNineTenthsFull() {
        outbox.configure("max_size = '2MiB'");
        outbox.enqueue(url, "-d", "x".repeat(1_600_000));
        outbox.call("status", "--check").ok();
        outbox.enqueue("--kind", "other", url, "-d", "x".repeat(200_000));
        assertThat(outbox.call("status", "--check").expect(1).out()).contains("nine tenths full");
    }

    @Test
    void statusCountsTheBodiesThatTheDatabaseDoesNotKnowUntilTheyAreRemoved() throws IOException {
        outbox.enqueue(url, "-d", "x".repeat(50_000));
        Path body = outbox.storedFiles().get(1);
        Files.delete(outbox.store.resolve("outbox.db"));
        outbox.enqueue(url, "-d", "x");
        assertThat(outbox.call("status").out()).contains("knows nothing of 1 body file", "outbox.unclaimed");
        Files.delete(body);
        assertThat(outbox.count("unclaimed_bodies")).isZero();
    }

    @Test
    void aKindThatHasLostItsUrlIsAFaultThatIsToldOnce() {
        kind();
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.configure("[kinds.other]");
        assertThat(cron(3)).containsOnlyOnce("api has no url");
        assertThat(outbox.call("run").expect(75).err()).containsOnlyOnce("api has no url");
        kind();
        assertThat(cron(1)).isEmpty();
        assertThat(story()).containsExactly("fault 1", "cleared 1");
    }

    @Test
    void aResidentRunnerTellsEachFaultOnceAndDoesNotCallItADeadLink() {
        kind("bearer = { env = 'API_TOKEN' }");
        outbox.enqueue("--kind", "api", "-d", "x");
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        advanceUntilSaid(runner, "API_TOKEN");
        outbox.configure("[kinds.api]\nexec = ['/no/such/command']");
        advanceUntilSaid(runner, "/no/such/command");
        assertThat(runner.stop().ok().err())
                .containsOnlyOnce("API_TOKEN")
                .containsOnlyOnce("/no/such/command")
                .doesNotContain("offline");
    }

    @Test
    void aResidentRunnerTellsAnOutageThatFollowsADeadLink() {
        server.close();
        outbox.enqueue(url, "-d", "x");
        outbox.enqueue(url, "-d", "y");
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        advanceUntilSaid(runner, "is offline");
        closing(new Server("127.0.0.1", server.port()))
                .answer(request -> Server.reply(502, "down"))
                .start();
        advanceUntilSaid(runner, "is accepting nothing");
        assertThat(runner.stop().ok().err()).containsOnlyOnce("is accepting nothing");
    }

    private void advanceUntilSaid(InProcess.Running runner, String text) {
        Driver.until(() -> {
            outbox.clock.advance(Duration.ofSeconds(2));
            return runner.err().contains(text);
        });
    }

    @Test
    void aQuietRunTellsAParkingAtOnceSinceItMayNeverEnd() {
        server.answer(request -> Server.reply(request.text().equals("bad") ? 422 : 429, "no such sku"));
        outbox.enqueue(url, "-d", "bad");
        outbox.enqueue(url, "-d", "waits");
        InProcess.Running runner = closing(outbox.startRunner("--drain", "--quiet"));
        Driver.until(() -> runner.err().contains("#1 was rejected"));
        assertThat(runner.stop().err()).containsOnlyOnce("#1 was rejected");
    }

    @Test
    void aRunCountsTheDestinationsThatItHasNoRoomToExplain() {
        server.close();
        for (int kind = 0; kind < 7; kind++) {
            outbox.enqueue("--kind", "k" + kind, url, "-d", "x");
        }
        assertThat(outbox.call("run").expect(75).err()).contains("and 2 more; see ");
    }

    @Test
    void aBrokenConfigIsToldOnceAndAnotherMistakeOnceMore() {
        kind();
        outbox.enqueue("--kind", "api", "-d", "x");
        kind("timeuot = 5");
        assertThat(cron(3)).containsOnlyOnce("timeuot");
        kind("bakcoff = 5");
        assertThat(cron(3)).containsOnlyOnce("bakcoff");
        outbox.call("run", "--quiet").expect(78);
        assertThat(outbox.call("run").expect(78).err()).containsOnlyOnce("bakcoff");
    }

    @Test
    void aBrokenConfigWithoutAGoodOneIsToldOnceToo() {
        kind("timeuot = 5");
        outbox.enqueue("--kind", "api", "-d", "x");
        assertThat(cron(3)).containsOnlyOnce("timeuot").contains("nothing is sent");
        outbox.call("run", "--quiet").expect(78);
    }

    @Test
    void aQuietRunLeavesTheWarningsOfAValidConfigToOtherCommands() {
        outbox.configure("[kinds.api]\nbearer = 'hush'");
        assertThat(cron(2)).isEmpty();
        assertThat(outbox.call("run").ok().err()).contains("never sent");
    }
}
