package outbox.room;

import java.util.Map;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.model.Operation;
import outbox.store.tables.Space;
import outbox.store.tables.Transaction;

/** What is left under the store's {@code max_size} and on its disk. It is measured seldom, and estimated in between. */
final class FreeRoom {
    /** About what a stored batch takes. Halving may leave each operation in one of its own, so each is counted one. */
    private static final int BATCH_BYTES = 256;

    /** The disk gets nothing back until the commit, but the log has this much room for an exchange. */
    private static final long EXCHANGE_BYTES = 64 << 10;

    private final Transaction transaction;
    private final StoreConfig config;
    private final long maxSize;
    private final long reserveFloor;
    private long underLimit;
    private long onDisk;

    /** What this transaction owes the WAL, which the free space of the disk does not show yet. */
    private long owedToLog;

    /** Those that wait. They are counted only before a refusal, since that reads them all. */
    private long storedBatches;

    /**
     * What an operation asks for.
     *
     * @param onDisk less than {@code bytes} if its body is on the store's disk already
     * @param heldBack the part of {@code max_size} that is not for it
     */
    record Need(long bytes, long onDisk, long heldBack) {}

    FreeRoom(Transaction transaction, StoreConfig config, long maxSize, long reserveFloor) {
        this.transaction = transaction;
        this.config = config;
        this.maxSize = maxSize;
        this.reserveFloor = reserveFloor;
        measure();
    }

    /** Before anything gives way or is refused, which must not rest on an estimate or on a damaged number. */
    void measureExactly() {
        transaction.space().verify();
        storedBatches = transaction.members().waitingBatches();
        measure();
    }

    void measure() {
        Space space = transaction.space();
        underLimit = maxSize - space.used() - owedToBatches();
        onDisk = space.onDiskLeaving(reserveFloor) - owedToLog;
    }

    /** With all that it may have to record. */
    static long roomOf(Operation operation, StoreConfig config) {
        boolean batched = config.of(operation.lane().kind()).batching() != null;
        return Space.needFor(operation.lane(), operation.content()) + (batched ? BATCH_BYTES : 0);
    }

    /** {@code freed} is the room of the operations that leave as it comes. */
    boolean fits(Need need, long freed) {
        return fitsUnderLimit(need, freed) && need.onDisk - Math.min(freed, EXCHANGE_BYTES) <= Math.max(0, onDisk);
    }

    /** It errs towards yes, since it knows only the least that the users' operations take. */
    boolean wouldFitWithoutExtras(Need need, long freed) {
        long extras = transaction.space().used() - transaction.space().leastForUsers();
        return need.bytes - freed <= underLimit - need.heldBack + extras && need.onDisk - freed <= onDisk + extras;
    }

    boolean fitsUnderLimit(Need need, long freed) {
        return need.bytes - freed <= Math.max(0, underLimit - need.heldBack);
    }

    void take(Need need, long freed) {
        underLimit -= need.bytes - freed;
        onDisk -= need.onDisk;
        owedToLog += need.onDisk / 2;
    }

    private long owedToBatches() {
        long members = 0;
        for (Map.Entry<String, KindConfig> kind : config.kinds().entrySet()) {
            if (kind.getValue().batching() != null) {
                members += transaction.kinds().counts(kind.getKey()).waiting();
            }
        }
        return Math.max(0, members - storedBatches) * BATCH_BYTES;
    }
}
