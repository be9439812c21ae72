package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.store.Store;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.Stores;
import outbox.transport.Transport;
import outbox.util.Clock;

class SchedulingTest extends Scenario {
    @Test
    void lanesGoInParallelUpToTheLimit() {
        CountDownLatch release = new CountDownLatch(1);
        server.answer(request -> once(release, Server.OK));
        for (int i = 0; i < 9; i++) {
            outbox.enqueueLines(List.of("a", "b"), url, "--group", i);
        }
        InProcess.Running runner = closing(outbox.startRunner("--parallel", 7));
        Driver.until(() -> server.requests().size() == 7);
        assertThat(outbox.count("in_flight")).isEqualTo(7);
        assertThat(server.bodies()).containsOnly("a");
        release.countDown();
        assertThat(runner.result().ok().out()).startsWith("18 delivered");
    }

    @Test
    @Tag("slow")
    void slowCommitsAreSharedAndThreadsDoNotPileUpBehindThem() throws Exception {
        outbox.enqueueLines(
                IntStream.range(0, 800).mapToObj(i -> "{\"g\":" + i % 8 + "}").toList(),
                url,
                "--json",
                "@-",
                "--group-field",
                "g");
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Transport instant = request -> {
            threads.add(Thread.currentThread());
            return Outcome.of(Outcome.Type.DONE, "");
        };
        try (Store store = Stores.open(outbox.store, Clock.SYSTEM);
                Connection reader = Raw.connect(outbox.store);
                Statement statement = reader.createStatement()) {
            // While this reads, every commit stays in the WAL.
            statement.execute("BEGIN");
            statement.execute("SELECT count(*) FROM kind");
            Consumer<Event> slow = event -> Server.pause(Duration.ofMillis(1));
            Runner runner = new Runner(
                    store, () -> StoreConfig.DEFAULT, Plan.of(Plan.Mode.ONCE), Clock.SYSTEM, new Random(1), slow);
            new Dispatcher(runner, instant, store.folder()).run();

            assertThat(Raw.commits(outbox.store)).isBetween(100L, 400L);
        }
        assertThat(outbox.count("delivered")).isEqualTo(800);
        assertThat(threads).hasSizeLessThan(4 * Plan.PARALLEL);
    }

    @Test
    void aLaneKeepsItsOrderAcrossOrigins() {
        Server other = closing(new Server().start());
        for (int i = 0; i < 6; i++) {
            outbox.enqueue(i % 2 == 0 ? url : other.url(), "--kind", "both", "-d", i);
        }
        outbox.call("run").ok();
        assertThat(Stream.concat(server.requests().stream(), other.requests().stream())
                        .sorted(Comparator.comparingLong(Server.Seen::nanos))
                        .map(Server.Seen::text))
                .containsExactlyElementsOf(Driver.numbers(6));
    }

    @Test
    void nothingStartsWhileAHigherPriorityIsDueOrInFlight() {
        outbox.configure("[defaults]\nurl = \"" + url + "\"\n[kinds.alarm]\npriority = 10\n[kinds.photo]\n");
        outbox.enqueueLines(List.of("p1", "p2"), "--kind", "photo");
        outbox.enqueueLines(List.of("a1", "a2", "a3"), "--kind", "alarm");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("a1", "a2", "a3", "p1", "p2");
    }

    @Test
    void aHigherPriorityThatBacksOffHoldsNothingUp() {
        outbox.configure("[kinds.alarm]\npriority = 10\n");
        outbox.enqueue(closing(new Server()).url(), "--kind", "alarm");
        outbox.enqueue(url, "-d", "photo");
        outbox.call("run").expect(75);
        assertThat(server.bodies()).containsExactly("photo");
    }

    @Test
    void aRateHoldsAcrossShortRunsAndNowDoesNotLiftIt() {
        kind("rate = \"1/m\"");
        outbox.enqueueLines(Driver.numbers(3), "--kind", "api");
        for (int i = 0; i < 3; i++) {
            outbox.call("run", "--now").expect(75);
        }
        assertThat(server.requests()).hasSize(1);
        outbox.clock.advance(Duration.ofSeconds(61));
        outbox.call("run").expect(75);
        assertThat(server.requests()).hasSize(2);
    }

    @Test
    void oneRunKeepsToAFastRateRatherThanStop() {
        kind("rate = \"20/s\"");
        for (int i = 0; i < 5; i++) {
            outbox.enqueue("--kind", "api", "--group", i);
        }
        outbox.call("run").ok();
        List<Instant> starts = outbox.call("list", "--state", "delivered", "--json").rows().stream()
                .map(row -> Instant.parse(
                        outbox.show(row.get("id").asLong()).at("/history/0/at").asText()))
                .sorted()
                .toList();
        for (int i = 1; i < 5; i++) {
            assertThat(starts.get(i)).isAfterOrEqualTo(starts.get(i - 1).plusMillis(50));
        }
    }

    @Test
    void aStrictLaneStopsBehindAParkedOperationAndADrainDoesNotWaitForIt() {
        server.inTurn(Server.status(400), Server.OK);
        kind("order = \"strict\"");
        outbox.enqueueLines(Driver.numbers(3), "--kind", "api");
        outbox.call("run").expect(1);
        assertThat(outbox.call("run", "--drain").expect(75).err()).contains("behind the parked #1");
        outbox.call("retry", 1).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "0", "1", "2");
    }

    @Test
    void kindAndLimitNarrowARun() {
        outbox.enqueueLines(Driver.numbers(5), url, "--kind", "a");
        outbox.enqueue(url, "--kind", "b", "-d", "b");
        outbox.call("run", "--kind", "b").ok();
        assertThat(outbox.call("run", "--limit", 2, "--json").expect(75).out())
                .isEqualTo("{\"delivered\":2,\"parked\":0,\"pending\":3}\n");
    }

    @Test
    void maxTimeEndsADrainThatWouldWaitForEver() {
        outbox.enqueue(closing(new Server()).url());
        assertThat(outbox.call("run", "--drain", "--max-time", "200ms")
                        .expect(75)
                        .out())
                .contains("1 waiting");
    }

    @Test
    void aSignalLetsTheRequestInFlightFinishAndStartsNoOther() {
        CountDownLatch release = new CountDownLatch(1);
        server.answer(request -> once(release, Server.OK));
        outbox.enqueueLines(Driver.numbers(3), url);
        InProcess.Running runner = closing(outbox.startRunner());
        Driver.until(() -> !server.requests().isEmpty());
        runner.signal();
        release.countDown();
        assertThat(runner.result().expect(75).out()).isEqualTo("1 delivered, 0 parked, 2 waiting\n");
    }

    @Test
    void aRequestThatOutlastsTheGraceIsRecordedAsUnanswered() {
        server.answer(request -> Server.HANG);
        outbox.enqueue(url, "-d", "x");
        InProcess.Running runner = closing(outbox.startRunner());
        Driver.until(() -> !server.requests().isEmpty());
        runner.signal();
        outbox.clock.advance(Duration.ofSeconds(5));
        runner.result().expect(75);
        assertThat(List.of(field(1, "state"), field(1, "may_have_been_applied")))
                .containsExactly("pending", "true");
    }

    @Test
    void aKindThatLostItsUrlWaitsAndTheCorrectedOneAppliesToTheBacklog() {
        outbox.configure("[kinds.api]\nurl = \"" + closing(new Server()).url() + "\"");
        outbox.enqueue("/orders", "--kind", "api", "-d", "x");
        outbox.configure("[kinds.api]");
        assertThat(outbox.call("run", "--drain").expect(75).err()).contains("api has no url");
        outbox.configure("[kinds.api]\nurl = \"" + url + "/v2\"");
        outbox.call("run").ok();
        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/v2/orders");
    }
}
