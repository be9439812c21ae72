package outbox.intake;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.request.Content;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Space;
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
        makeWay(operations);
        return store.admit(transaction -> {
            CapacityCheck capacity = new CapacityCheck(transaction, config.maxSize());
            Admission admission = new Admission(transaction, capacity, clock.now(), random);
            List<EnqueueResult> results = new ArrayList<>(operations.size());
            for (NewOperation operation : operations) {
                try {
                    EnqueueResult result = admission.admit(operation);
                    results.add(result);
                    if (operation.givenKey() != null && operation.givenKey().imported()) {
                        // That it is parked is no news.
                        transaction.takeNewEvents();
                    }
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
            transaction.chains().advance();
            new Notices(config, clock.now(), random).post(transaction);
            return results;
        });
    }

    public Folder folder() {
        return store.folder();
    }

    /** A file that a transaction lets go of frees the disk only after the commit. */
    private void makeWay(List<NewOperation> operations) {
        long need = 2 * Reserve.SIZE;
        for (NewOperation draft : operations) {
            Content content = draft.operation().content();
            need += 2
                    * Space.needFor(
                            draft.operation().lane(),
                            content.body() instanceof ScratchFile ? content.withBody(null) : content);
        }
        boolean more = true;
        while (more && folder().freeBytes() < need) {
            more = folder().giveWay();
        }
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
}
