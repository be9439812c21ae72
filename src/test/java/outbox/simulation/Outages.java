package outbox.simulation;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.features.AllFeatures;
import outbox.intake.EnqueueOptions;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.BatchFormat;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.runner.Claim;
import outbox.runner.Plan;
import outbox.runner.RunState;
import outbox.runner.Runner;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.support.Scratch;
import outbox.util.Durations;

/**
 * One destination falls ill and gets well, with default settings and nobody there. The real runner and SQLite work
 * through it on a simulated clock, from cron or as a resident. A seed replays a run exactly.
 */
public final class Outages {
    enum Scope {
        EVERYTHING,
        FLAPPING,
        ONE_PATH,
        POISON
    }

    private static final Duration LATENCY = Duration.ofMillis(80);
    private static final int RECOVERY_HOURS = 10;

    private record Reply(Duration at, Claim.Finished finished) {}

    private final Random random;
    private final SimulatedClock clock = new SimulatedClock();
    private final Store store;
    private final Scope scope;
    private final Trouble trouble;
    private final int lanes;
    private final boolean strict;
    private final boolean batched;
    private final StoreConfig config;

    /** Null for a resident runner. */
    private final Duration cron;

    private final OutageLedger ledger;
    private final Set<Integer> afflicted = new HashSet<>();
    private final List<Reply> replies = new ArrayList<>();
    private Runner runner;
    private boolean ill;
    private int numbers;

    private Outages(long seed, Path directory) {
        random = new Random(new SplittableRandom(seed).nextLong());
        scope = anyOf(List.of(Scope.values()));
        trouble = anyOf(
                scope == Scope.POISON ? Trouble.POISONS : scope == Scope.ONE_PATH ? Trouble.PARTIAL : Trouble.OUTAGES);
        lanes = anyOf(List.of(1, 1, 2, 3, 8, 30));
        strict = random.nextInt(6) == 0;
        batched = scope != Scope.ONE_PATH && scope != Scope.POISON && random.nextInt(4) == 0;
        cron = random.nextBoolean() ? null : Duration.ofMinutes(1 + random.nextInt(10));
        BatchFormat format = new BatchFormat(BatchFormat.Shape.ARRAY, "", false);
        KindConfig.Batching batching =
                batched ? new KindConfig.Batching(3, 10_000, format, 1, Duration.ofSeconds(1), true) : null;
        KindConfig kind = KindConfig.DEFAULT
                .with(Simulation.ENDPOINT)
                .with(new KindConfig.Scheduling(strict, 0, Duration.ZERO))
                .with(new KindConfig.Bodies(false, batching, Map.of()));
        config = new StoreConfig(StoreConfig.DEFAULT.maxSize(), kind, Map.of());
        ledger = new OutageLedger(strict);
        store = new Store(
                new Folder(directory.resolve("store")),
                clock,
                warning -> Ledger.check(false, warning),
                new AllFeatures(() -> config, clock, random));
        store.create();
    }

    /** Throws an error that names the seed and the promise that it broke. */
    public static void run(long seed) throws IOException {
        try (Scratch scratch = Scratch.inMemory()) {
            Outages outages = new Outages(seed, scratch.path());
            try (Store store = outages.store) {
                Store.RunnerLock lock = store.becomeRunner();
                outages.story();
                lock.close();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + " (" + outages + "): " + e.getMessage(), e);
            }
        }
    }

    @Override
    public String toString() {
        return scope + " " + trouble + ", " + lanes + " lanes" + (strict ? ", strict" : "")
                + (batched ? ", batched" : "") + ", " + requireNonNullElse(cron, "resident");
    }

    private void story() {
        if (random.nextBoolean()) {
            enqueue(1 + random.nextInt(4));
            pass(Duration.ofMinutes(11));
        }
        Duration began = clock.uptime();
        int before = ledger.requests;
        ill = true;
        enqueue(4 + random.nextInt(40));
        if (scope == Scope.EVERYTHING) {
            runOnce();
            Ledger.check(
                    ledger.requests - before <= 10 + Math.min(lanes, Plan.PARALLEL),
                    "the first run made " + (ledger.requests - before) + " requests");
        }
        for (int spells = 1 + random.nextInt(6); spells > 0; spells--) {
            pass(Duration.ofSeconds(1 + random.nextInt(anyOf(List.of(30, 1200, 7200)))));
            enqueue(random.nextInt(4));
            if (scope == Scope.FLAPPING) {
                ill = !ill;
            }
        }
        if (scope == Scope.EVERYTHING) {
            checkOutage(ledger.requests - before, clock.uptime().minus(began));
        }
        ill = scope == Scope.POISON;
        recover();
    }

    private void checkOutage(int requests, Duration length) {
        while (!replies.isEmpty()) {
            pass(LATENCY);
        }
        for (Operation operation : People.unfinished(store)) {
            Ledger.check(
                    operation.state() == State.PENDING && operation.delivery().attempts() == 0,
                    "an outage was held against #" + operation.id());
        }
        // Nine doublings reach the longest backoff, of which the jitter may take half.
        long backoffs = 10 + length.dividedBy(RetryPolicy.DEFAULT.maxBackoff().dividedBy(2));
        Ledger.check(requests <= numbers + 5 * backoffs, "an outage of " + length + " cost " + requests + " requests");
        // A lane rests after a timeout, and an outage may end between two tries of a round.
        ledger.exact = trouble != Trouble.TIMEOUT;
    }

    private void recover() {
        int before = ledger.requests;
        int waiting = People.unfinished(store).size();
        int hours = 0;
        for (int most = RECOVERY_HOURS * (1 + (ill && !strict ? afflicted.size() : 0));
                hours < most && isBusy();
                hours++) {
            pass(Duration.ofHours(1));
        }
        for (Operation operation : People.unfinished(store)) {
            int number = People.number(operation);
            boolean parked = operation.state() == State.PARKED;
            boolean poisoned = scope == Scope.POISON && afflicted.contains(number);
            boolean likeATypo =
                    scope == Scope.ONE_PATH && trouble.outcome().is(Outcome.Mark.REFUSED) && afflicted.contains(number);
            boolean ownFault = parked && scope != Scope.EVERYTHING && (likeATypo || ledger.failedBesideOthers(number));
            boolean behind = strict && !parked && ledger.isBehindAnother(number);
            Ledger.check(
                    poisoned || ownFault || behind,
                    "#" + operation.id() + " never arrived, and is " + operation.state());
        }
        Ledger.check(ledger.undelivered() == People.unfinished(store).size(), "an operation was lost");
        int requests = ledger.requests - before;
        int forPoisons = scope == Scope.POISON ? waiting + 40 * (afflicted.size() + hours) : 0;
        Ledger.check(requests <= waiting + forPoisons, waiting + " operations took " + requests + " requests");
    }

    /** Whether anything that the server would accept still waits. */
    private boolean isBusy() {
        return People.unfinished(store).stream()
                .anyMatch(operation ->
                        operation.state() != State.PARKED && !(ill && afflicted.contains(People.number(operation))));
    }

    private void enqueue(int count) {
        for (int i = 0; i < count; i++) {
            int number = numbers++;
            boolean odd = ill && random.nextInt(scope == Scope.POISON ? 10 : 3) == 0;
            if (scope == Scope.EVERYTHING || scope == Scope.FLAPPING || odd) {
                afflicted.add(number);
            }
            String group = "g" + random.nextInt(lanes);
            Content content = new Content(
                    "POST", "http://a.test/" + (odd && scope == Scope.ONE_PATH ? "odd" : "in"), Headers.NONE, null);
            NewOperation draft = EnqueueOptions.of(config, "api", group, content, null)
                    .asJson(true)
                    .draft(Body.of("{\"n\":" + number + "}"));
            new Intake(store, clock, random).admit(draft, config, null);
            ledger.enqueued(number, group);
        }
    }

    private void pass(Duration time) {
        Duration end = clock.uptime().plus(time);
        while (!clock.hasReached(end)) {
            Duration sleep = runner == null && cron != null
                    ? cron.minusMillis(clock.uptime().toMillis() % cron.toMillis())
                    : Duration.ZERO;
            if (runner != null || sleep.isZero() || sleep.equals(cron)) {
                sleep = step(cron == null ? Plan.Mode.WATCH : Plan.Mode.ONCE);
            }
            clock.advance(Durations.shorter(sleep, end.minus(clock.uptime())));
        }
    }

    private void runOnce() {
        runner = null;
        do {
            clock.advance(step(Plan.Mode.ONCE));
        } while (runner != null);
    }

    /** Returns how long it is until the next. */
    private Duration step(Plan.Mode mode) {
        if (runner == null) {
            runner = new Runner(store, () -> config, Plan.of(mode), clock, random, event -> {});
        }
        List<Reply> due =
                replies.stream().filter(reply -> clock.hasReached(reply.at)).toList();
        replies.removeAll(due);
        RunState state = runner.step(due.stream().map(Reply::finished).toList());
        state.claims().forEach(this::receive);
        if (state.phase() == RunState.Phase.OVER) {
            runner = null;
            return Duration.ofMillis(1);
        }
        return replies.stream().map(reply -> reply.at.minus(clock.uptime())).reduce(state.sleep(), Durations::shorter);
    }

    private void receive(Claim claim) {
        List<Integer> sent = Ledger.numbersIn(claim.request().content().bodyOrEmpty());
        boolean fails = ill && !Collections.disjoint(sent, afflicted);
        Outcome outcome = fails ? trouble.outcome() : Outcome.of(Outcome.Type.DONE, "200");
        ledger.answered(sent, outcome, clock.uptime());
        Duration takes =
                outcome.is(Outcome.Mark.TIMED_OUT) ? claim.request().timeout() : LATENCY.plusMillis(random.nextInt(40));
        replies.add(new Reply(clock.uptime().plus(takes), new Claim.Finished(claim, outcome)));
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
