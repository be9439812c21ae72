package outbox.simulation;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.runner.Claim;
import outbox.runner.Plan;
import outbox.runner.RunState;
import outbox.runner.Runner;
import outbox.store.Store;
import outbox.transport.Request;
import outbox.util.Durations;

/** A store with nobody there. Its runner is resident or started by cron, and never crashes. */
final class Device implements AutoCloseable {
    /** The transport and all behind it. */
    interface Server {
        Outcome answer(Request request);
    }

    static final Duration RESIDENT = Duration.ZERO;

    private static final Duration LATENCY = Duration.ofMillis(80);

    private record Reply(Duration at, Claim.Finished finished) {}

    final Store store;

    private final World world;
    private final SimulatedClock clock;
    private final StoreConfig config;
    private final Duration cron;
    private final Server server;
    private final Store.RunnerLock lock;
    private final List<Reply> replies = new ArrayList<>();
    private @Nullable Runner runner;

    /** @param cron the time from one run to the next, or {@link #RESIDENT} */
    Device(World world, String toml, Duration cron, Server server) {
        this(world, world.directory().resolve("store"), toml, cron, server);
    }

    Device(World world, Path path, String toml, Duration cron, Server server) {
        this.world = world;
        this.cron = cron;
        this.server = server;
        clock = world.clock();
        StoreConfig read = world.config(toml);
        config = read;
        store = world.open(path, () -> read);
        lock = store.becomeRunner();
    }

    /** Resident, or every 1 to 10 minutes. */
    static Duration anyCron(World world) {
        return world.oneIn(2) ? RESIDENT : Duration.ofMinutes(world.between(1, 10));
    }

    static Body body(int number) {
        return Body.of("{\"n\":" + number + "}");
    }

    /** Of the kind "api". */
    void enqueue(String method, String path, String group, int number) {
        admit(options("api", group, method, "http://a.test" + path).draft(body(number)));
    }

    EnqueueOptions options(String kind, String group, String method, String url) {
        return EnqueueOptions.of(config, kind, group, new Content(method, url, Headers.NONE, null), null)
                .asJson(true);
    }

    EnqueueResult.Stored admit(NewOperation draft) {
        return new Intake(store, clock, world.random()).admit(draft, config, null);
    }

    List<Operation> unfinished() {
        return People.unfinished(store);
    }

    void pass(Duration time) {
        Duration end = clock.uptime().plus(time);
        while (!clock.hasReached(end)) {
            Duration sleep = runner == null ? untilNextRun() : Duration.ZERO;
            if (sleep.isZero()) {
                sleep = step(cron.equals(RESIDENT) ? Plan.Mode.WATCH : Plan.Mode.ONCE);
            }
            clock.advance(Durations.shorter(sleep, end.minus(clock.uptime())));
        }
    }

    /** Lets time pass until no request is in flight. */
    void awaitReplies() {
        while (!replies.isEmpty()) {
            pass(LATENCY);
        }
    }

    /** In place of the runner that was there. */
    void runOnce() {
        awaitReplies();
        runner = null;
        do {
            clock.advance(step(Plan.Mode.ONCE));
        } while (runner != null);
    }

    @Override
    public String toString() {
        return cron.equals(RESIDENT) ? "resident" : "run every " + Durations.format(cron);
    }

    @Override
    public void close() {
        lock.close();
        store.close();
    }

    private Duration untilNextRun() {
        if (cron.equals(RESIDENT)) {
            return Duration.ZERO;
        }
        return Duration.ofMillis(Math.floorMod(-clock.uptime().toMillis(), cron.toMillis()));
    }

    /** Returns how long it is until the next step. */
    private Duration step(Plan.Mode mode) {
        if (runner == null) {
            runner = new Runner(store, () -> config, Plan.of(mode), clock, world.random(), Device::observe);
        }
        List<Reply> due =
                replies.stream().filter(reply -> clock.hasReached(reply.at)).toList();
        replies.removeAll(due);
        RunState state = runner.step(due.stream().map(Reply::finished).toList());
        state.claims().forEach(this::send);
        if (state.phase() == RunState.Phase.OVER) {
            runner = null;
            return Duration.ofMillis(1);
        }
        return replies.stream().map(reply -> reply.at.minus(clock.uptime())).reduce(state.sleep(), Durations::shorter);
    }

    private static void observe(Event event) {
        if (event instanceof Event.Hindered hindered) {
            throw hindered.failure();
        }
    }

    private void send(Claim claim) {
        Outcome outcome = server.answer(claim.request());
        Duration takes = outcome.is(Outcome.Mark.TIMED_OUT)
                ? claim.request().timeout()
                : LATENCY.plusMillis(world.random().nextInt(40));
        Claim.Finished finished = new Claim.Finished(claim, world.fault().outcome(outcome));
        replies.add(new Reply(clock.uptime().plus(takes), finished));
    }
}
