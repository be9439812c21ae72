package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Batch;
import outbox.model.Checksum;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.ScratchFile;
import outbox.store.tables.KnownKeys;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;

/** Stores new operations. Those that are passed together share one commit. */
public final class Intake {
    private final Store store;
    private final Clock clock;
    private final RandomGenerator random;

    public Intake(Store store, Clock clock, RandomGenerator random) {
        this.store = store;
        this.clock = clock;
        this.random = random;
    }

    /** Throws the refusal, if there is one. With {@code replyFile}, its runner leaves the whole reply there. */
    public EnqueueResult.Stored admit(NewOperation operation, StoreConfig config, @Nullable ScratchFile replyFile) {
        return admit(List.of(operation), config, true, replyFile).get(0).orThrow(failure -> failure);
    }

    /**
     * Returns a result for each that it reached.
     *
     * @param ordered stop at the first refusal, so that none of the rest overtakes it
     */
    List<EnqueueResult> admit(
            List<NewOperation> operations, StoreConfig config, boolean ordered, @Nullable ScratchFile replyFile) {
        operations.forEach(this::syncBody);
        return store.admit(transaction -> {
            CapacityCheck capacity = new CapacityCheck(transaction, config.maxSize());
            List<EnqueueResult> results = new ArrayList<>(operations.size());
            for (NewOperation operation : operations) {
                try {
                    EnqueueResult result = admit(transaction, capacity, operation, null);
                    results.add(result);
                    if (replyFile != null && result instanceof EnqueueResult.Stored stored) {
                        transaction.receipts().await(stored.id(), replyFile);
                    }
                } catch (Failure refusal) {
                    results.add(new EnqueueResult.Refused(refusal));
                    if (ordered) {
                        break;
                    }
                }
            }
            transaction.space().setRefused(capacity.refusedBytes());
            return results;
        });
    }

    public Folder folder() {
        return store.folder();
    }

    /** Before the transaction, so that no other process waits for it. */
    private void syncBody(NewOperation operation) {
        try {
            if (operation.operation().content().body() instanceof ScratchFile file) {
                file.sync();
            }
        } catch (IOException e) {
            throw folder().unusable(e);
        }
    }

    /** Every check comes before the first change, so a refusal removes nothing. */
    private EnqueueResult admit(
            Transaction transaction, CapacityCheck capacity, NewOperation draft, @Nullable Failure conflict) {
        Lane lane = draft.operation().lane();
        if (transaction.meta().pauses().stopIntake(lane.kind())) {
            throw new Failure(
                    Failure.Type.PAUSED, "intake is paused, so this was not stored; `outbox resume` opens it");
        }
        NewOperation.GivenKey given = draft.givenKey();
        KnownKeys.Use use = given == null
                ? null
                : transaction
                        .knownKeys()
                        .use(
                                lane,
                                given.key(),
                                given.contentHash(),
                                draft.operation().content())
                        .orElse(null);
        if (given == null || use == null) {
            return add(transaction, capacity, draft, conflict);
        }
        if (use.discarded() != null) {
            boolean same = given.imported()
                    ? use.discarded()
                            == Checksum.of(given.key(), lane, draft.operation().content())
                                    .request()
                    : use.same();
            return same && !given.force()
                    ? new EnqueueResult.Discarded(use.id(), given.key())
                    : add(transaction, capacity, draft, conflict);
        }
        if (use.same()
                && !(given.imported()
                        && wasEdited(
                                transaction,
                                use.id(),
                                given.key(),
                                draft.operation().content()))) {
            transaction.meta().noteRepeat();
            return new EnqueueResult.Stored(use.id(), given.key(), true, 0, conflict);
        }
        Failure refusal = new Failure(
                Failure.Type.CONFLICT,
                "the key \"" + given.key() + "\" already belongs to #" + use.id()
                        + ", which has other content; use another key, or discard that one first");
        if (draft.onConflict() == null) {
            throw refusal;
        }
        return admit(transaction, capacity, draft.onConflict().apply(refusal), refusal);
    }

    private EnqueueResult.Stored add(
            Transaction transaction, CapacityCheck capacity, NewOperation draft, @Nullable Failure conflict) {
        long id = transaction.meta().nextId();
        Instant now = clock.now();
        String key = draft.givenKey() != null ? draft.givenKey().key() : Keys.generate(id, random);
        Body body = draft.operation().content().body();
        if (draft.stamping() != null && body != null) {
            body = draft.stamping().apply(body, key, now, transaction.meta(), random);
        }
        Operation operation = draft.complete(id, key, body, now);
        checkBatch(transaction, operation);
        int dropped = capacity.makeRoomFor(operation, draft.config().quota(), draft.replace());
        transaction.writer().add(operation);
        if (draft.givenKey() != null) {
            transaction.knownKeys().add(operation, draft.givenKey().contentHash());
        }
        return new EnqueueResult.Stored(id, key, false, dropped, conflict);
    }

    private static boolean wasEdited(Transaction transaction, long id, String key, Content imported) {
        return transaction
                .operations()
                .find(id)
                .filter(old -> old.state() != State.DELIVERED && old.key().equals(key))
                .filter(old -> !old.content().url().equals(imported.url())
                        || !old.content().options().equals(imported.options())
                        || old.checksum().body() != imported.bodyOrEmpty().checksum())
                .isPresent();
    }

    /** An imported batch moves as one, so an export that was edited must not leave its members unlike. */
    private static void checkBatch(Transaction transaction, Operation operation) {
        Batch batch = operation.batch();
        Operation first = batch == null
                ? null
                : transaction.operations().firstOfBatch(batch.key()).orElse(null);
        if (first != null && !shared(first).equals(shared(operation))) {
            throw Failure.data("it differs from #" + first.id()
                    + ", which is in the same batch; change all of a batch alike, or remove its batch_ fields");
        }
    }

    private static List<Object> shared(Operation member) {
        Batch batch = requireNonNull(member.batch());
        return List.of(
                member.lane(),
                member.state(),
                batch.size(),
                batch.format(),
                member.content().withBody(null));
    }
}
