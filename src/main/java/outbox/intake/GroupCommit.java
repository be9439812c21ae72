package outbox.intake;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import outbox.config.StoreConfig;
import outbox.model.Operation;
import outbox.util.Failure;

/** Gathers new operations so that they share a commit, and tells each one's caller what became of it. */
public final class GroupCommit {
    /** Decides whether a refused operation is offered again. */
    @FunctionalInterface
    public interface Patience {
        Patience NONE = (refused, refusal) -> false;

        /** Returns true once it is time to offer it again, or false at once if the refusal is to stand. */
        boolean waitsOut(Operation refused, Failure refusal);
    }

    private record Entry(NewOperation operation, Consumer<EnqueueResult> beforeCommit, Consumer<EnqueueResult> then) {}

    private static final int FULL_COUNT = 2000;
    static final int FULL_BYTES = 512 << 10;

    private final Intake intake;
    private final boolean ordered;
    private final Queue<Entry> gathered = new ConcurrentLinkedQueue<>();
    private final AtomicLong fill = new AtomicLong();

    /** If {@code ordered}, those after a refusal are neither stored nor told, so that none overtakes it. */
    public GroupCommit(Intake intake, boolean ordered) {
        this.intake = intake;
        this.ordered = ordered;
    }

    /** Any thread may add, also during a commit. */
    public void add(NewOperation operation, Consumer<EnqueueResult> then) {
        add(operation, result -> {}, then);
    }

    /** {@code beforeCommit} learns the id before any runner can see the operation. The commit may still fail. */
    public void add(NewOperation operation, Consumer<EnqueueResult> beforeCommit, Consumer<EnqueueResult> then) {
        gathered.add(new Entry(operation, beforeCommit, then));
        fill.addAndGet(weightOf(operation));
    }

    /** How much of a commit's {@link #FULL_BYTES} it takes. */
    static long weightOf(NewOperation operation) {
        return Math.max(
                FULL_BYTES / FULL_COUNT,
                operation.operation().content().bodyOrEmpty().length());
    }

    /** Whether {@code times} a commit's worth has gathered. */
    public boolean isFull(int times) {
        return fill.get() >= (long) times * FULL_BYTES;
    }

    public void withdraw(Predicate<Operation> which) {
        gathered.removeIf(entry -> which.test(entry.operation.operation()));
    }

    /** Once it returns, all that were added before have been told, by this thread or by another. */
    public void commit(StoreConfig config) {
        commit(config, Patience.NONE);
    }

    /**
     * As {@link #commit(StoreConfig)}. Those from a refused one on are offered again for as long as {@code patience}
     * lasts.
     */
    public synchronized void commit(StoreConfig config, Patience patience) {
        List<Entry> entries = new ArrayList<>();
        fill.set(0);
        for (Entry next; (next = gathered.poll()) != null; ) {
            entries.add(next);
        }
        while (!entries.isEmpty()) {
            entries = tell(entries, admit(entries, config), patience);
        }
    }

    private List<EnqueueResult> admit(List<Entry> entries, StoreConfig config) {
        Intake.Rider foretell = (transaction, results) -> {
            for (int i = 0; i < results.size(); i++) {
                entries.get(i).beforeCommit.accept(results.get(i));
            }
        };
        try {
            return intake.admit(entries.stream().map(Entry::operation).toList(), config, ordered, foretell);
        } catch (Failure e) {
            return Collections.nCopies(entries.size(), new EnqueueResult.Refused(e));
        }
    }

    /** Returns those that are to be offered again. */
    private static List<Entry> tell(List<Entry> entries, List<EnqueueResult> results, Patience patience) {
        for (int i = 0; i < results.size(); i++) {
            Entry entry = entries.get(i);
            if (results.get(i) instanceof EnqueueResult.Refused refused
                    && patience.waitsOut(entry.operation.operation(), refused.failure())) {
                return entries.subList(i, entries.size());
            }
            entry.then.accept(results.get(i));
        }
        return List.of();
    }
}
