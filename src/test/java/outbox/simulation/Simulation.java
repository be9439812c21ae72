package outbox.simulation;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import outbox.admin.Controls;
import outbox.admin.Verification;
import outbox.config.StoreConfig;
import outbox.intake.Intake;
import outbox.intake.socket.SocketPlace;
import outbox.intake.socket.SocketServer;
import outbox.model.Checkpoint;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Role;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Eligibility;
import outbox.request.Url;
import outbox.runner.Blocker;
import outbox.runner.Claim;
import outbox.runner.LeaseReclaim;
import outbox.runner.Plan;
import outbox.runner.ReplyWaiter;
import outbox.runner.RunState;
import outbox.runner.Runner;
import outbox.runner.Survey;
import outbox.store.Store;
import outbox.transport.Request;
import outbox.util.Durations;

/** Everything at once: all features, people who enqueue and mend, crashes, jumps of the clock, and a bad network. */
final class Simulation implements Story.Run {
    static final String FILES = "files";
    static final List<String> KINDS = List.of("plain", "ledger", "writes", "events", "events", "capped", FILES);
    static final String NOTICES = "notices";

    private static final int EVENTS = 150;

    private final World world;
    private final Random random;
    private final SimulatedClock clock;
    private final List<String> kinds;
    private final Ledger ledger = new Ledger();
    private final ModelServer server;
    private final People people;
    private final Feed feed;

    /** When each destination that is known to be silent may next be probed. */
    private final Map<String, Duration> quietUntil = new HashMap<>();

    private final boolean notifies;
    private long noticesOwed;
    private long noticesAtMost;
    private StoreConfig config;
    private Store store;
    private Store runnersStore;
    private Store.RunnerLock lock;
    private Runner runner;
    private Plan plan;
    private boolean stopped;
    private Duration stepAt;

    private SocketServer listener;
    private int machines;

    Simulation(World world) {
        // Some rules come into play only in deep lanes.
        this(world, world.oneIn(2) ? KINDS : List.of(world.anyOf(KINDS)));
    }

    Simulation(World world, List<String> kinds) {
        this(world, kinds, ledger -> Feed.NONE);
    }

    private Simulation(World world, List<String> kinds, Function<Ledger, Feed> feeding) {
        this.world = world;
        this.kinds = kinds;
        random = world.random();
        clock = world.clock();
        server = new ModelServer(world, ledger, kind -> kind.equals("ledger"));
        people = new People(random, clock, ledger, kinds);
        feed = feeding.apply(ledger);
        people.roomIsShort = isFed();
        notifies = world.oneIn(3);
        config = config();
        store = newMachine();
    }

    /** A followed file and a spool take the place of the scripts that enqueue. */
    static Simulation ofSources(World world) {
        String logKind = world.anyOf(List.of("plain", "ledger", "events"));
        String cameraKind = world.anyOf(List.of("writes", FILES));
        return new Simulation(
                world, List.of(logKind, cameraKind), ledger -> new Sources(world, ledger, logKind, cameraKind));
    }

    @Override
    public void play() throws IOException {
        for (int i = 0; i < EVENTS; i++) {
            event();
        }
        finish();
    }

    @Override
    public String toString() {
        String chosen = kinds.equals(KINDS) ? "all kinds" : String.join(", ", kinds);
        return isFed() ? chosen + ", " + feed : chosen;
    }

    @Override
    public void close() {
        crash();
        store.close();
        feed.close();
    }

    private boolean isFed() {
        return !feed.equals(Feed.NONE);
    }

    private void event() throws IOException {
        int dice = random.nextInt(100);
        if (dice < 30 && isFed()) {
            feed.produce();
        } else if (dice < 10 && listener != null) {
            people.post(store.folder().path());

        } else if (dice < 30) {
            people.enqueue(store, config);
        } else if (dice < 70) {
            pass(Duration.ofMillis(random.nextInt(random.nextInt(4) == 0 ? 90_000 : 3000)));
        } else if (dice < 80) {
            people.mend(store, config);
        } else if (dice < 84) {
            crash();
        } else if (dice < 86 && runner != null) {
            stopped = true;
            runner.stop();
        } else if (dice < 87) {
            send();
        } else if (dice < 89) {
            server.offline = !server.offline && random.nextBoolean();
        } else if (dice < 92) {
            jump(Duration.ofHours(random.nextInt(200) - 100));
        } else if (dice < 94) {
            lift();
        } else if (dice < 96) {
            reconfigure();
        } else if (dice < 98) {
            people.togglePause(store);
        } else if (dice < 99) {
            LeaseReclaim.run(store, config, clock, false)
                    .ifPresent(result -> result.events().forEach(this::observe));
        } else if (!isFed()) {
            // An export holds no positions, so another machine would read a followed file again.
            moveMachine();
        }
    }

    /** Lets time pass, with a runner at work. */
    private void pass(Duration time) {
        Duration end = clock.uptime().plus(time);
        if (runner == null) {
            start(randomPlan());
        }
        while (clock.uptime().compareTo(end) < 0) {
            step();
            Duration next = runner == null ? end : stepAt;
            Duration soonest = Collections.min(List.of(
                    end, next, server.nextReply().orElse(end), feed.nextLook().orElse(end)));
            // A look may have taken the clock past it.
            clock.advance(Durations.longer(soonest.minus(clock.uptime()), Duration.ZERO));
        }
    }

    private void step() {
        if (!feed.collectIfDue()) {
            crash();
        }
        List<Claim.Finished> arrivals = server.arrivals();
        if (runner == null || (!arrivals.isEmpty() && diesNow())) {
            return;
        }
        RunState state = runner.step(arrivals);
        List<Claim> claims = state.claims();
        stepAt = clock.uptime().plus(state.sleep());
        Ledger.check(
                claims.isEmpty() || state.phase() == RunState.Phase.RUNNING || state.phase() == RunState.Phase.FLUSHING,
                "a request left after the run had stopped");
        arrivals.forEach(arrival -> checkFree(arrival, claims));
        for (Claim claim : claims) {
            Request request = claim.request();
            Ledger.check(!people.paused.contains(request.lane().kind()), "a paused kind was sent");
            Duration quiet = quietUntil.get(destination(request));
            boolean alone = server.awaited().stream()
                    .noneMatch(other -> destination(other).equals(destination(request)));
            Ledger.check(
                    quiet == null || (alone && quiet.compareTo(clock.uptime()) <= 0),
                    "promise 5: more than one probe in a backoff");
            if (diesNow()) {
                return;
            }
            server.receive(claim);
        }
        if (state.phase() == RunState.Phase.ABORTING) {
            server.abort();
        } else if (state.phase() == RunState.Phase.OVER) {
            Ledger.check(server.awaited().isEmpty(), "a run ended without recording an attempt");
            endRound();
        } else if (state.quiet() && plan.isResident() && state.phase() == RunState.Phase.RUNNING) {
            checkNothingMayGo();
        }
    }

    private void endRound() {
        if (!stopped && feed.needsAnotherRound()) {
            runner = newRunner();
        } else {
            crash();
        }
    }

    /** What the scheduler remembers must never hide a lane that status would call due. */
    private void checkNothingMayGo() {
        for (Operation operation : People.unfinished(store)) {
            boolean due = store.read(
                            transaction -> new Survey(transaction, config, clock.now()).blocker(operation.lane()))
                    .map(blocker -> blocker.until() != null && !blocker.until().isAfter(clock.now()))
                    .orElse(true);
            Ledger.check(
                    !due
                            || operation.state() == State.PARKED
                            || config.of(operation.lane().kind()).batching() != null,
                    "#" + operation.id() + " is due, and a resident runner sleeps");
        }
    }

    /** As send does for the newest operation: through the runner that is there, or else as the runner. */
    private void send() {
        List<Operation> all = People.unfinished(store);
        if (all.isEmpty()) {
            return;
        }
        Operation target = all.get(all.size() - 1);
        Duration deadline = clock.uptime().plusSeconds(30);
        ReplyWaiter waiter = new ReplyWaiter(store, config, clock, target.id(), Duration.ofSeconds(30));
        quietUntil.clear();
        waiter.begin();
        for (Plan next = waiter.step(); next != null; next = waiter.step()) {
            Ledger.check(!clock.hasReached(deadline), "send waited past its time");
            if (runner == null) {
                start(next);
                return;
            }
            pass(Duration.ofMillis(700));
        }
        // A full store may let a receipt go at once.
        boolean explained = store.read(transaction -> new Survey(transaction, config, clock.now())
                        .blocker(target.lane())
                        .isPresent()
                || transaction
                        .operations()
                        .find(target.id())
                        .filter(Simulation::isUnderWay)
                        .isEmpty());
        Ledger.check(explained || clock.hasReached(deadline), "send gave up on an operation that could go");
    }

    /** Promise 5, for an outcome that has just been settled. */
    private void checkFree(Claim.Finished arrival, List<Claim> justClaimed) {
        Request request = arrival.claim().request();
        String destination = destination(request);
        quietUntil.remove(destination);
        if (!arrival.outcome().is(Outcome.Mark.SILENT)) {
            return;
        }
        Operation after = store.read(transaction -> transaction.operations().find(request.id()))
                .orElse(null);
        if (after == null) {
            // It was an upload, and was discarded during a piece, whose outcome then counts for nothing.
            return;
        }
        if (justClaimed.stream().noneMatch(claim -> claim.request().lane().equals(request.lane()))) {
            Ledger.check(
                    after.delivery().attempts()
                            < arrival.claim().operation().delivery().attempts(),
                    "promise 5: being offline spent an attempt");
        }
        // One that left beside others may be part of a backoff that they began.
        DestinationHealth trouble = store.read(transaction -> transaction
                .destinations()
                .health(new Destination(
                        request.lane().kind(), Url.originOf(request.content().url()))));
        Ledger.check(trouble.isBackingOff(), "promise 5: silence did not back the destination off");
        if (trouble.backoff().deadline().until().isAfter(clock.now())) {
            quietUntil.put(
                    destination,
                    clock.uptime()
                            .plus(Duration.between(
                                    clock.now(), trouble.backoff().deadline().until())));
        }
    }

    /** A crash, on either side of a commit. */
    private boolean diesNow() {
        boolean dies = !server.reliable && random.nextInt(40) == 0;
        if (dies) {
            crash();
        }
        return dies;
    }

    private void start(Plan next) {
        plan = next;
        stopped = false;
        runnersStore = world.open(store.folder().path(), () -> config);
        lock = runnersStore.becomeRunner();
        runner = newRunner();
        feed.beginRun(runnersStore, () -> config, plan);
        if (plan.mode() == Plan.Mode.WATCH) {
            listener = new SocketServer(
                    SocketPlace.in(store.folder()),
                    new Intake(runnersStore, clock, random),
                    () -> config,
                    stored -> {},
                    Duration.ofSeconds(10));
        }
    }

    private Runner newRunner() {
        return new Runner(runnersStore, () -> config, plan, clock, random, this::observe);
    }

    private Plan randomPlan() {
        Duration maxTime = random.nextInt(6) == 0 ? Duration.ofSeconds(random.nextInt(60)) : null;
        return new Plan(
                world.anyOf(List.of(Plan.Mode.values())),
                Set.of(),
                null,
                Long.MAX_VALUE,
                1 + random.nextInt(8),
                maxTime);
    }

    private void crash() {
        if (listener != null) {
            listener.close();
            listener = null;
        }
        if (runner != null) {
            feed.endRun();
            server.loseReplies();
            lock.close();
            runnersStore.close();
            runner = null;
        }
    }

    /** Before a store is left. */
    private void excuseDroppedNotices() {
        noticesOwed -=
                store.read(transaction -> transaction.kinds().counts(NOTICES).dropped());
    }

    private void observe(Event event) {
        feed.hear(event);
        if (event instanceof Event.Delivered delivered
                && notifies
                && delivered.operation().role() == Role.USER) {
            noticesOwed += delivered.count();
            noticesAtMost += delivered.count();
        }
        if (event instanceof Event.Parked parked) {
            Ledger.check(
                    !parked.operation().delivery().lastError().isBlank(),
                    "promise 6: an operation parked without a word");
            People.unfinished(store).stream()
                    .filter(operation -> operation.state() == State.PARKED)
                    .forEach(operation -> ledger.passable.add(People.number(operation)));
        }
    }

    private void jump(Duration by) {
        step();
        clock.jump(by);
        feed.noteClockJump();
        step();
        // A runner that sees the jump makes up for it. Otherwise a jump forward ends the stored waits early.
        if (runner == null) {
            server.finishWork();
            quietUntil.clear();
        }
    }

    private void lift() {
        quietUntil.clear();
        Controls.liftBackoffs(store, "", true);
    }

    private void reconfigure() {
        config = config();
        server.acceptsPoison = random.nextInt(4) == 0;
    }

    private void moveMachine() throws IOException {
        crash();
        server.finishWork();
        quietUntil.clear();
        people.resume(store);
        people.forgetIds();
        server.uploads.excuseAll();
        excuseDroppedNotices();
        try (Store old = store) {
            store = newMachine();
            Relocation.carry(world, old, store);
        }
    }

    /** With the network mended, all that does not need a person must arrive. */
    private void finish() {
        crash();
        server.offline = false;
        server.reliable = true;
        people.resume(store);
        feed.finish();
        drain();
        while (feed.hasInput()) {
            Ledger.check(
                    people.discardParked(store), "input was left at its source, and no parked operation is in its way");
            drain();
        }
        server.finishWork();
        List<Operation> left = People.unfinished(store);
        for (Operation operation : left) {
            Optional<Blocker> outlook =
                    store.read(transaction -> new Survey(transaction, config, clock.now()).blocker(operation.lane()));
            Ledger.check(
                    operation.state() == State.PARKED
                            || outlook.filter(why -> why.cause() == Eligibility.Cause.STRICT
                                            || (why.cause() == Eligibility.Cause.AFTER
                                                    && left.stream()
                                                            .anyMatch(parent -> parent.id() == why.operationId()
                                                                    && parent.state() == State.PENDING)))
                                    .isPresent(),
                    "promise 6: #" + operation.id() + " waits without a reason");
        }
        ledger.checkNothingLost(
                left.stream().map(People::number).collect(Collectors.toSet()), people.mayBeDropped, people.dropped);
        excuseDroppedNotices();
        People.stored(store)
                .forEach(operation ->
                        ledger.noteNotice(operation.key(), operation.content().bodyOrEmpty()));
        Ledger.check(
                ledger.notices.size() >= noticesOwed && ledger.notices.size() <= noticesAtMost,
                "a delivery had no notice, or two");
        checkUploads();
        Ledger.check(Verification.run(store).damaged().isEmpty(), "a body was damaged");
    }

    private void drain() {
        start(Plan.of(Plan.Mode.DRAIN));
        for (int hours = 0; runner != null; hours++) {
            Ledger.check(hours < 4, "the queue stalled");
            pass(Duration.ofHours(1));
        }
        feed.checkLog(store);
    }

    private void checkUploads() {
        List<Checkpoint> checkpoints = new ArrayList<>();
        for (Operation operation : People.stored(store)) {
            if (operation.role() == Role.ABORT) {
                server.uploads.abort(operation.content());
            }
            checkpoints.add(store.read(transaction -> transaction.checkpoints().of(operation.id())));
        }
        server.uploads.checkNoneLeft(checkpoints);
    }

    private StoreConfig config() {
        return world.config(feed.config(Configs.any(world, notifies)));
    }

    private Store newMachine() {
        return world.open(world.directory().resolve("machine-" + machines++), () -> config);
    }

    private static boolean isUnderWay(Operation operation) {
        return operation.state() != State.PARKED && operation.state() != State.DELIVERED;
    }

    private static String destination(Request request) {
        return request.lane().kind() + " " + Url.originOf(request.content().url());
    }
}
