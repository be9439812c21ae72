package outbox.intake;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.room.CapacityCheck;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.ScratchFile;
import outbox.store.files.SourceFile;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;

/** Stores new operations. Those that are passed together share one commit. */
public final class Intake {
    /** Work that must be in the commit that stores some operations, such as noting how far a file has been read. */
    @FunctionalInterface
    public interface Rider {
        Rider NONE = (transaction, results) -> {};

        /** {@code results} has one for each operation that was reached. */
        void commitWith(Transaction transaction, List<EnqueueResult> results);
    }

    private record Commit(List<EnqueueResult> results, List<Event> events) {}

    private final Store store;
    private final Clock clock;
    private final RandomGenerator random;

    private final Consumer<Event> listener;
    private final boolean refusalsStand;

    public Intake(Store store, Clock clock, RandomGenerator random) {
        this(store, clock, random, event -> {}, true);
    }

    private Intake(Store store, Clock clock, RandomGenerator random, Consumer<Event> listener, boolean refusalsStand) {
        this.store = store;
        this.clock = clock;
        this.random = random;
        this.listener = listener;
        this.refusalsStand = refusalsStand;
    }

    /** As this one, and it passes on the events of each commit. */
    public Intake telling(Consumer<Event> listener) {
        return new Intake(store, clock, random, listener, refusalsStand);
    }

    /** For a caller that may offer an operation again. It must raise {@link Event.Refused} itself if it gives up. */
    public Intake forPatientCaller() {
        return new Intake(store, clock, random, listener, false);
    }

    /** Throws the refusal, if there is one. With {@code replyFile}, its runner leaves the whole reply there. */
    public EnqueueResult.Stored admit(NewOperation operation, StoreConfig config, @Nullable ScratchFile replyFile) {
        SourceFile moved = operation.moved();
        if (moved != null) {
            Moves.checkHasNoWriter(moved);
        }
        Rider awaitsReply = (transaction, results) -> {
            if (replyFile != null && results.get(0) instanceof EnqueueResult.Stored stored) {
                transaction.receipts().await(stored.id(), replyFile);
            }
        };
        return admit(List.of(operation), config, true, awaitsReply).get(0).orThrow(failure -> failure);
    }

    /**
     * Returns a result for each that it reached.
     *
     * @param ordered stop at the first refusal, so that none of the rest overtakes it
     */
    public List<EnqueueResult> admit(List<NewOperation> operations, StoreConfig config, boolean ordered, Rider rider) {
        try (Staging staging = new Staging(folder())) {
            List<EnqueueResult> results = commit(staging.stage(operations), config, ordered, rider);
            staging.makePrivate();
            return results;
        } catch (Failure e) {
            if (e.type() == Failure.Type.FULL && refusalsStand) {
                noteRefusals(operations.stream()
                        .map(operation -> refused(operation, e))
                        .toList());
            }
            throw e;
        }
    }

    /** Logs and tells refusals that no commit has seen, as on a full disk. */
    public void noteRefusals(List<Event> refusals) {
        try {
            store.log(transaction -> transaction.events().addAll(refusals));
        } catch (Failure unusable) {
            // The listener still hears of them, and whoever was refused knows.
        }
        refusals.forEach(listener);
    }

    private static Event refused(NewOperation operation, Failure refusal) {
        return new Event.Refused(operation.operation().lane().kind(), refusal);
    }

    private List<EnqueueResult> commit(
            List<NewOperation> operations, StoreConfig config, boolean ordered, Rider rider) {
        Commit commit = store.admit(transaction -> {
            CapacityCheck capacity = new CapacityCheck(transaction, config);
            Admission admission = new Admission(transaction, capacity, clock.now(), random);
            List<EnqueueResult> results = new ArrayList<>(operations.size());
            for (NewOperation operation : operations) {
                try {
                    results.add(admission.admit(operation));
                } catch (Failure refusal) {
                    results.add(new EnqueueResult.Refused(refusal));
                    if (refusalsStand) {
                        transaction.events().add(refused(operation, refusal));
                    }
                    if (ordered) {
                        break;
                    }
                }
            }
            rider.commitWith(transaction, results);
            transaction.space().setRefused(capacity.refusedBytes());

            return new Commit(results, transaction.events());
        });
        commit.events.forEach(listener);
        return commit.results;
    }

    public Folder folder() {
        return store.folder();
    }
}
