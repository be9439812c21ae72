package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Deadline;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.store.Store;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;

/**
 * Every decision of a run: when to commit, what to start, when to tidy, and when to stop. It has no thread and never
 * waits. The caller holds the runner's lock, and calls from one thread at a time.
 */
public final class Runner {
    private static final Duration RETRY_STORE = Duration.ofSeconds(1);
    private static final Duration FOR_EVER = Duration.ofDays(1);

    private final Store store;
    private final Supplier<StoreConfig> configs;
    private final Plan plan;
    private final Clock clock;
    private final RandomGenerator random;
    private final Consumer<Event> listener;
    private final SteadyClock steady;
    private final Shutdown shutdown;
    private final Tidying tidying;
    private final Scheduler scheduler;
    private final WhenAnswers whenAnswers;
    private final List<Claim.Finished> unsettled = new ArrayList<>();

    private StoreConfig config;
    private Progress progress;
    private boolean rescan;

    /** An uptime. */
    private Duration storeUsableAt;

    /** {@code configs} hands out one instance until the config changes. */
    public Runner(
            Store store,
            Supplier<StoreConfig> configs,
            Plan plan,
            Clock clock,
            RandomGenerator random,
            Consumer<Event> listener) {
        this.store = store;
        this.configs = configs;
        this.plan = plan;
        this.clock = clock;
        this.random = random;
        this.listener = listener;
        steady = new SteadyClock(clock);
        shutdown = new Shutdown(plan, clock);
        scheduler = new Scheduler(plan, new Flushes(clock, plan.isResident()));
        whenAnswers = new WhenAnswers(clock);
        config = configs.get();
        storeUsableAt = clock.uptime();
        tidying = new Tidying(store, clock);
        progress = Progress.atStart(plan, steady.now());
    }

    /** Does whatever is due, in at most one commit. If that fails, the outcomes are kept for the next step. */
    public RunState step(List<Claim.Finished> finished) {
        unsettled.addAll(finished);
        if (finished.isEmpty()) {
            followConfig();
        }
        RunState.Phase phase = shutdown.phase();
        List<Claim> claims = null;
        try {
            if (clock.hasReached(storeUsableAt)) {
                tidying.auditIfDue();
                boolean replans = progress.isAtStart() || !steady.jump().isZero();
                claims = hasWork(phase) ? commit(phase) : null;
                phase = isDone(phase) ? RunState.Phase.OVER : phase;
                if (phase == RunState.Phase.OVER
                        || (claims == null && untilTidy().isZero())) {
                    tidying.tidy();
                    replans = true;
                }
                if (replans && plan.isResident()) {
                    tidying.planRelease();
                }
            }
        } catch (Failure e) {
            // A resident runner outlives a store that is full or busy. Any other run ends with it.
            if (!plan.isResident() || e.type() == Failure.Type.MISSING) {
                throw e;
            }
            storeUsableAt = clock.uptime().plus(RETRY_STORE);
            listener.accept(new Event.Hindered(e));
        }
        Duration sleep = clock.hasReached(storeUsableAt)
                ? Durations.shorter(untilWork(phase), untilTidy())
                : storeUsableAt.minus(clock.uptime());
        boolean quiet = claims == null && progress.inFlight().isEmpty() && tidying.isTidy();
        return new RunState(phase, requireNonNullElse(claims, List.of()), shutdown.cap(sleep), quiet);
    }

    /** What the steps so far want asked. Each must get its answer through {@link #hear}. */
    public List<WhenQuestion> takeQuestions() {
        return whenAnswers.take();
    }

    /** The next step acts on it. */
    public void hear(WhenQuestion question, Outcome answer) {
        whenAnswers.hear(question, answer);
        rescan = true;
    }

    /** Begins to stop, as {@link RunState.Phase} describes. */
    public void stop() {
        shutdown.begin();
    }

    @SuppressWarnings("ReferenceEquality")
    private void followConfig() {
        StoreConfig current = configs.get();
        rescan |= current != config;
        config = current;
    }

    private boolean hasWork(RunState.Phase phase) {
        if (untilWork(phase).isZero() || !steady.jump().isZero()) {
            return true;
        }
        return !store.read(transaction -> transaction.changeLog().since(progress.heard()))
                .isEmpty();
    }

    private List<Claim> commit(RunState.Phase phase) {
        Duration jump = steady.jump();
        rescan |= !jump.isZero() || progress.beginsLastPass(phase);
        Step.Result result = store.deliver(transaction -> {
            Step.Input input = new Step.Input(unsettled, phase, jump, rescan);
            // If this does not commit, the scheduler has been misled.
            rescan = true;
            StepContext context =
                    new StepContext(store, transaction, config, steady.now().plus(jump), random, whenAnswers);
            return new Step(context, plan, scheduler, progress, input).take();
        });
        progress = result.progress();
        rescan = false;

        unsettled.clear();
        whenAnswers.noteCommit();
        steady.follow(jump);
        for (Event event : result.events()) {
            if (event instanceof Event.Delivered) {
                tidying.noteDelivery();
            }
            listener.accept(event);
        }
        return result.claims();
    }

    /** Nothing is in flight, and nothing that this run would wait for is left. */
    private boolean isDone(RunState.Phase phase) {
        boolean stays = plan.isResident() && phase == RunState.Phase.RUNNING;
        return progress.inFlight().isEmpty()
                && (!mayClaim(phase)
                        || (!stays && !progress.unfinished() && !whenAnswers.awaitsAny() && wakeAt() == null));
    }

    private boolean mayClaim(RunState.Phase phase) {
        return phase.mayClaim() && progress.triesLeft() > 0;
    }

    private @Nullable Instant wakeAt() {
        return Deadline.sooner(
                scheduler.wakeAt(),
                progress.passBegan() == null ? progress.alarms().reclaimAt() : null);
    }

    private Duration untilWork(RunState.Phase phase) {
        if (rescan || progress.beginsLastPass(phase) || progress.unfinished() || !unsettled.isEmpty()) {
            return Duration.ZERO;
        }
        boolean hasRoom =
                mayClaim(phase) && Claim.countRequests(progress.inFlight().values()) < plan.parallel();
        Instant next = Deadline.sooner(
                hasRoom ? wakeAt() : null,
                Deadline.sooner(progress.alarms().renewAt(), progress.alarms().stallAt()));
        return next == null ? FOR_EVER : notNegative(Duration.between(steady.now(), next));
    }

    private Duration untilTidy() {
        return notNegative(requireNonNullElse(tidying.dueIn(!progress.inFlight().isEmpty()), FOR_EVER));
    }

    private static Duration notNegative(Duration time) {
        return time.isNegative() ? Duration.ZERO : time;
    }
}
