package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.room.CapacityCheck;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.OpenForWriting;
import outbox.store.files.ScratchFile;
import outbox.store.files.SourceFile;
import outbox.util.Clock;
import outbox.util.Failure;

/** Stores new operations. Those that are passed together share one commit. */
public final class Intake {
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
        OptionalLong writer = moved == null ? OptionalLong.empty() : writerOf(moved);
        if (moved != null && writer.isPresent()) {
            throw Failure.data(moved.path() + " is open for writing in process " + writer.getAsLong()
                    + ", so it was not stored, and stays in its place. Move it once it is closed.");
        }
        return admit(List.of(operation), config, true, replyFile).get(0).orThrow(failure -> failure);
    }

    /**
     * Once the operation of a {@code --move} is stored. Says whether the file is gone: one that changed or has a writer
     * stays.
     */
    public boolean finishMove(NewOperation stored) throws IOException {
        SourceFile file = requireNonNull(stored.moved());
        // A large file takes long enough to store for a writer to have come since.
        if (writerOf(file).isPresent() || !file.isUnchanged()) {
            return false;
        }
        file.remove();
        try {
            store.deliver(transaction -> transaction.knownKeys().endMove(stored.moveName()));
        } catch (Failure busyOrFull) {
            // The row names a file that is no more.
        }
        return true;
    }

    private static OptionalLong writerOf(SourceFile file) {
        try {
            return OpenForWriting.scan().writerOf(file.path());
        } catch (IOException gone) {
            // The check that it is unchanged says so.
            return OptionalLong.empty();
        }
    }

    /**
     * Returns a result for each that it reached.
     *
     * @param ordered stop at the first refusal, so that none of the rest overtakes it
     */
    List<EnqueueResult> admit(
            List<NewOperation> operations, StoreConfig config, boolean ordered, @Nullable ScratchFile replyFile) {
        try (Staging staging = new Staging(folder())) {
            List<EnqueueResult> results = commit(staging.stage(operations), config, ordered, replyFile);
            staging.makePrivate();
            return results;
        } catch (Failure e) {
            if (e.type() == Failure.Type.FULL && refusalsStand) {
                noteRefusal(operations, e);
            }
            throw e;
        }
    }

    /** A disk that has no room for a body may still have room to say so. */
    private void noteRefusal(List<NewOperation> operations, Failure refusal) {
        try {
            store.admit(transaction -> {
                operations.forEach(operation -> transaction.events().add(refused(operation, refusal)));
                return true;
            });
        } catch (Failure stillFull) {
            refusal.addSuppressed(stillFull);
        }
    }

    private static Event refused(NewOperation operation, Failure refusal) {
        return new Event.Refused(operation.operation().lane().kind(), refusal);
    }

    private List<EnqueueResult> commit(
            List<NewOperation> operations, StoreConfig config, boolean ordered, @Nullable ScratchFile replyFile) {
        Commit commit = store.admit(transaction -> {
            CapacityCheck capacity = new CapacityCheck(transaction, config);
            Admission admission = new Admission(transaction, capacity, clock.now(), random);
            List<EnqueueResult> results = new ArrayList<>(operations.size());
            for (NewOperation operation : operations) {
                try {
                    EnqueueResult result = admission.admit(operation);
                    results.add(result);
                    if (replyFile != null && result instanceof EnqueueResult.Stored stored) {
                        transaction.receipts().await(stored.id(), replyFile);
                    }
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
