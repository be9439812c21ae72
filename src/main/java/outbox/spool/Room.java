package outbox.spool;

import java.time.Duration;
import java.util.Set;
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
    /** Not all room shows as free space: there are quotas and inodes too. */
    private static final Duration TRY_ANYWAY = Duration.ofMinutes(1);

    private record Fill(long used, KindCounts counts, long maxSize, KindConfig.Quota quota) {}

    /**
     * The last file that did not fit, and the store as it was then.
     *
     * @param until the uptime at which it is forgotten
     */
    private record Refusal(long size, Fill fill, long onDisk, Duration until) {}

    private final String kind;
    private final Store store;
    private final Clock clock;

    private @Nullable Refusal refusal;

    /** Of a file whose copy ran out of space. Each further try would fill the disk for a moment. */
    private @Nullable Refusal failedCopy;

    Room(String kind, Store store, Clock clock) {
        this.kind = kind;
        this.store = store;
        this.clock = clock;
    }

    boolean mayTake(NewOperation draft, StoreConfig config) {
        long size = draft.operation().content().bodyOrEmpty().length();
        return store.read(transaction -> {
            if (transaction.meta().pauses().stopIntake(kind) || wouldFailAgain(transaction, size, config)) {
                return false;
            }
            return new CapacityCheck(transaction, config)
                    .mayFit(draft.operation(), draft.config().quota());
        });
    }

    void noteRefusal(long size, StoreConfig config) {
        refusal = refusalOf(size, config);
    }

    /** The disk filled up while the file was copied, or in the commit. */
    void noteFailedWrite(long size, StoreConfig config) {
        refusal = refusalOf(size, config);
        boolean hadRoomToCommit = refusal.onDisk() > 0;
        if (hadRoomToCommit) {
            failedCopy = refusal;
        }
    }

    /** Whether no delivery can make room. Parked operations keep theirs until a person comes. */
    boolean isAsLargeAsItGets() {
        return store.read(transaction -> !transaction.meta().pauses().stopIntake(kind)
                && transaction.kinds().waiting(Set.of()) == 0);
    }

    private boolean wouldFailAgain(Transaction transaction, long size, StoreConfig config) {
        if (failedCopy != null
                && covers(failedCopy, size)
                && transaction.space().onDisk() < size) {
            return true;
        }
        return refusal != null
                && covers(refusal, size)
                && fill(transaction, config).equals(refusal.fill())
                && transaction.space().onDisk() <= refusal.onDisk();
    }

    private boolean covers(Refusal earlier, long size) {
        return size >= earlier.size() && !clock.hasReached(earlier.until());
    }

    private Refusal refusalOf(long size, StoreConfig config) {
        Duration until = clock.uptime().plus(TRY_ANYWAY);
        return store.read(transaction ->
                new Refusal(size, fill(transaction, config), transaction.space().onDisk(), until));
    }

    private Fill fill(Transaction transaction, StoreConfig config) {
        return new Fill(
                transaction.space().used(),
                transaction.kinds().counts(kind),
                config.maxSize(),
                config.of(kind).quota());
    }
}
