package outbox.intake;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Batch;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.store.Arrivals;
import outbox.store.KnownKeys;
import outbox.store.Store;
import outbox.store.StoreMeta;
import outbox.store.Transaction;
import outbox.store.files.Folder;
import outbox.util.Clock;
import outbox.util.Failure;

/** Stores drafts. Those that are passed together share one commit. */
public final class Intake {
    private final Store store;
    private final Clock clock;
    private final RandomGenerator random;

    public Intake(Store store, Clock clock, RandomGenerator random) {
        this.store = store;
        this.clock = clock;
        this.random = random;
    }

    /** Throws the refusal, if there is one. */
    public EnqueueResult.Stored admit(NewOperation draft, StoreConfig config) {
        EnqueueResult verdict = admit(List.of(draft), config, true).get(0);
        if (verdict instanceof EnqueueResult.Refused refused) {
            throw refused.failure();
        }
        return (EnqueueResult.Stored) verdict;
    }

    /**
     * Returns a verdict for each draft that it reached.
     *
     * @param ordered stop at the first refusal, so that none of the rest overtakes it
     */
    public List<EnqueueResult> admit(List<NewOperation> drafts, StoreConfig config, boolean ordered) {
        return store.admit(transaction -> {
            Admission admission = new Admission(transaction, config);
            List<EnqueueResult> verdicts = new ArrayList<>(drafts.size());
            for (NewOperation draft : drafts) {
                EnqueueResult verdict = admission.admit(draft);
                verdicts.add(verdict);
                if (ordered && verdict instanceof EnqueueResult.Refused) {
                    break;
                }
            }
            admission.arrivals.end(admission.room.refusedBytes());
            return verdicts;
        });
    }

    public Folder folder() {
        return store.folder();
    }

    private final class Admission {
        private final Transaction transaction;
        private final Arrivals arrivals;
        private final CapacityCheck room;
        private final StoreMeta.Pauses pauses;
        private final Instant now = clock.now();

        Admission(Transaction transaction, StoreConfig config) {
            this.transaction = transaction;
            arrivals = transaction.arrivals();
            room = new CapacityCheck(transaction, config.maxSize());
            pauses = transaction.switches().pauses();
        }

        /** Every check comes before the first change, so a refusal removes nothing. */
        EnqueueResult admit(NewOperation draft) {
            try {
                Lane lane = draft.operation.lane();
                if (pauses.stopIntake(lane.kind())) {
                    throw new Failure(
                            Failure.Type.PAUSED, "intake is paused, so this was not stored; `outbox resume` opens it");
                }
                NewOperation.GivenKey given = draft.givenKey;
                KnownKeys.Use use = given == null
                        ? null
                        : transaction
                                .knownKeys()
                                .use(lane, given.key(), given.contentHash(), draft.operation.content())
                                .orElse(null);
                EnqueueResult.Stored stored = given != null && use != null ? repeat(given.key(), use) : add(draft);
                if (draft.awaitUntil != null) {
                    transaction.receipts().await(stored.id(), draft.awaitUntil);
                }
                return stored;
            } catch (Failure refusal) {
                if (refusal.type() == Failure.Type.STORE) {
                    throw refusal;
                }
                return new EnqueueResult.Refused(refusal);
            }
        }

        private EnqueueResult.Stored repeat(String key, KnownKeys.Use use) {
            if (!use.same()) {
                throw new Failure(
                        Failure.Type.CONFLICT,
                        "the key \"" + key + "\" already belongs to #" + use.id()
                                + ", which has other content; use another key");
            }
            return new EnqueueResult.Stored(use.id(), key, true, 0);
        }

        /** An imported batch moves as one, so an export that was edited must not leave its members unlike. */
        private void checkBatch(Operation operation) {
            Batch batch = operation.batch();
            Operation first = batch == null
                    ? null
                    : transaction.operations().firstOf(batch).orElse(null);
            if (first != null
                    && !(first.lane().equals(operation.lane())
                            && first.state() == operation.state()
                            && Objects.equals(batch, first.batch())
                            && first.content()
                                    .withBody(null)
                                    .equals(operation.content().withBody(null)))) {
                throw Failure.data("it differs from #" + first.id()
                        + ", which is in the same batch; change all of a batch alike, or remove its batch_ fields");
            }
        }

        private EnqueueResult.Stored add(NewOperation draft) {
            long id = arrivals.nextId();
            String key = draft.givenKey != null ? draft.givenKey.key() : Keys.generate(id, random);
            Body body = draft.operation.content().body();
            if (draft.stamping != null && body != null) {
                body = draft.stamping.apply(body, key, now, arrivals, random);
            }
            Operation operation = draft.complete(id, key, body, now);

            checkBatch(operation);
            List<Arrivals.Removable> replaced =
                    draft.replace ? arrivals.replaceable(operation.lane(), operation.content()) : List.of();
            List<Arrivals.Removable> dropped = room.take(operation, draft.settings.quota(), replaced);
            replaced.forEach(arrivals::remove);
            dropped.forEach(arrivals::remove);
            transaction.kinds().dropped(operation.lane().kind(), dropped.size());
            arrivals.add(operation);
            if (draft.givenKey != null) {
                transaction.knownKeys().add(operation, draft.givenKey.contentHash());
            }
            return new EnqueueResult.Stored(id, key, false, dropped.size());
        }
    }
}
