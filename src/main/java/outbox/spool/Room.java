package outbox.spool;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.NewOperation;
import outbox.model.KindCounts;
import outbox.room.CapacityCheck;
import outbox.store.Store;
import outbox.store.tables.Transaction;
import outbox.util.Clock;

/** Says when it is worth offering a file to the store. A refusal may cost a copy, and a wait must write nothing. */
final class Room {
    /** Room on the disk may come from elsewhere. */
    static final Duration TRY_ANYWAY = Duration.ofMinutes(1);

    private record Fill(long used, KindCounts counts, long maxSize, KindConfig.Quota quota) {}

    private final String kind;
    private final Store store;
    private final Clock clock;

    private @Nullable Fill refusedAt;
    private Duration nextTry = Duration.ZERO;

    Room(String kind, Store store, Clock clock) {
        this.kind = kind;
        this.store = store;
        this.clock = clock;
    }

    boolean mayTake(NewOperation draft, StoreConfig config) {
        return store.read(transaction -> {
            if (transaction.meta().pauses().stopIntake(kind)) {
                return false;
            }
            if (fill(transaction, config).equals(refusedAt) && !clock.hasReached(nextTry)) {
                return false;
            }
            return new CapacityCheck(transaction, config)
                    .mayFit(draft.operation(), draft.config().quota());
        });
    }

    void noteRefusal(StoreConfig config) {
        refusedAt = store.read(transaction -> fill(transaction, config));
        nextTry = clock.uptime().plus(TRY_ANYWAY);
    }

    /** Whether no delivery can make room, so that a file which does not fit now is too large. */
    boolean isAsLargeAsItGets() {
        return store.read(transaction -> !transaction.meta().pauses().stopIntake(kind)
                && transaction.kinds().names().stream()
                        .map(transaction.kinds()::counts)
                        .allMatch(counts -> counts.waiting() + counts.parked() == 0));
    }

    private Fill fill(Transaction transaction, StoreConfig config) {
        return new Fill(
                transaction.space().used(),
                transaction.kinds().counts(kind),
                config.maxSize(),
                config.of(kind).quota());
    }
}
