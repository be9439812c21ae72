package outbox.runner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import outbox.model.Outcome;
import outbox.store.files.Folder;
import outbox.store.files.StoreWatcher;
import outbox.transport.Request;
import outbox.transport.Transport;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Threads;

/**
 * Gives a {@link Runner} threads and real time. The thread that finishes a request takes the next step itself, for
 * every outcome that has arrived: a lone lane never changes thread, and busy lanes share commits.
 */
public final class Dispatcher {
    /** How often it looks for what other processes have done. */
    private static final Duration POLL = Duration.ofMillis(20);

    /** How often, while the watcher is armed: for what rings none, such as the clock or a linked config. */
    private static final Duration IDLE_POLL = Duration.ofSeconds(1);

    /** A commit that began before the watcher was armed shows only after its sync, so looking goes on for this long. */
    private static final Duration DOZE = Duration.ofSeconds(1);

    private final Runner runner;
    private final Transport transport;
    private final Folder folder;
    private final Queue<Claim.Finished> finished = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean inLine = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock(true);
    private final Condition changed = lock.newCondition();
    private final ExecutorService workers = Threads.pool("lane");

    // Both guarded by the lock.
    private RunState state = new RunState(RunState.Phase.RUNNING, List.of(), Duration.ZERO, false);
    private @Nullable Throwable fatal;

    public Dispatcher(Runner runner, Transport transport, Folder folder) {
        this.runner = runner;
        this.transport = transport;
        this.folder = folder;
    }

    /** Returns when the run is over. */
    public void run() {
        run(() -> {});
    }

    /** As {@link #run()}. It calls {@code chores} between steps: at least once a second, and whenever it is woken. */
    public void run(Runnable chores) {
        lock.lock();
        try (StoreWatcher watcher = new StoreWatcher(folder, this::wake)) {
            for (step().forEach(this::start); !isOver(); step().forEach(this::start)) {
                if (state.phase() == RunState.Phase.ABORTING) {
                    transport.abort();
                }
                chores.run();
                Duration poll = state.quiet() && watcher.arm().compareTo(DOZE) > 0 ? IDLE_POLL : POLL;
                changed.awaitNanos(Durations.shorter(poll, state.sleep()).toNanos());
            }
        } catch (InterruptedException e) {
            fatal = new IllegalStateException(e);
            Thread.currentThread().interrupt();
        } finally {
            lock.unlock();
            workers.shutdown();
            transport.abort();
        }
        if (fatal instanceof Error error) {
            throw error;
        }
        if (fatal instanceof RuntimeException exception) {
            throw exception;
        }
    }

    /** See {@link Runner#stop}. */
    public void stop() {
        tell(runner::stop);
    }

    /** Makes it look at the store now, and not at its next poll. */
    public void wake() {
        tell(() -> {});
    }

    private boolean isOver() {
        return fatal != null || state.phase() == RunState.Phase.OVER;
    }

    private List<Claim> step() {
        if (isOver()) {
            return List.of();
        }
        List<Claim.Finished> outcomes = new ArrayList<>();
        for (Claim.Finished next; (next = finished.poll()) != null; ) {
            outcomes.add(next);
        }
        try {
            state = runner.step(outcomes);
            for (WhenQuestion question : runner.takeQuestions()) {
                workers.execute(() -> ask(question));
            }
            return state.claims();
        } catch (RuntimeException | Error e) {
            fatal = e;
            return List.of();
        }
    }

    private void start(Claim claim) {
        workers.execute(() -> work(claim));
    }

    private void work(Claim first) {
        try {
            for (Claim claim = first; claim != null; claim = advance()) {
                finished.add(new Claim.Finished(claim, send(claim.request())));
            }
        } catch (Error e) {
            tell(() -> fatal = e);
        }
    }

    private void ask(WhenQuestion question) {
        try {
            Outcome answer = send(question.request());
            tell(() -> runner.hear(question, answer));
        } catch (Error e) {
            tell(() -> fatal = e);
        }
    }

    private Outcome send(Request request) {
        try {
            return transport.send(request);
        } catch (RuntimeException e) {
            // One request that trips a bug, or a store that fails under it, must not stop the other lanes.
            return Outcome.broken("the attempt failed here: "
                    + (e instanceof Failure failure
                            ? failure.sentence()
                            : e.getClass().getSimpleName()));
        }
    }

    /** Returns this thread's next claim, and hands the others out. */
    private @Nullable Claim advance() {
        // One thread in line will take every outcome. If all queued, they would pile up faster than steps release them.
        if (!inLine.compareAndSet(false, true)) {
            return null;
        }
        lock.lock();
        try {
            inLine.set(false);
            List<Claim> claims = finished.isEmpty() ? List.of() : step();
            for (int i = 1; i < claims.size(); i++) {
                start(claims.get(i));
            }
            if (isOver() || state.sleep().compareTo(POLL) < 0) {
                changed.signal();
            }
            return claims.isEmpty() ? null : claims.get(0);
        } finally {
            lock.unlock();
        }
    }

    private void tell(Runnable news) {
        lock.lock();
        try {
            news.run();
            changed.signal();
        } finally {
            lock.unlock();
        }
    }
}
