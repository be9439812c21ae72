package outbox.intake;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import outbox.config.KindConfig;
import outbox.model.Operation;
import outbox.model.State;
import outbox.store.Arrivals;
import outbox.store.Kinds;
import outbox.store.Space;
import outbox.store.Transaction;
import outbox.util.Failure;
import outbox.util.Sizes;

/** Whether an operation fits: under its kind's caps, under the store's, and on the disk. It lasts one transaction. */
public final class CapacityCheck {
    private static final String ADVICE = "; this was not stored, and nothing was evicted. Deliver or discard some, or ";

    private final Transaction transaction;
    private final long maxSize;
    private long underLimit;
    private long onDisk;
    private long refusedBytes;

    /** What this transaction owes the WAL, which the free space of the disk does not show yet. */
    private long taken;

    public CapacityCheck(Transaction transaction, long maxSize) {
        this.transaction = transaction;
        this.maxSize = maxSize;
        underLimit = transaction.space().underLimit(maxSize);
        onDisk = transaction.space().onDisk();
    }

    long refusedBytes() {
        return refusedBytes;
    }

    /**
     * Counts the operation in, and returns what {@code drop-oldest} must remove for it; or refuses.
     *
     * @param replaced what will be removed in any case
     */
    List<Arrivals.Removable> take(Operation operation, KindConfig.Quota quota, List<Arrivals.Removable> replaced) {
        List<Arrivals.Removable> dropped = withinQuota(operation, quota, replaced);
        long need = Space.needFor(operation.lane(), operation.content());
        long freed = bytes(replaced) + bytes(dropped);
        takeBytes(
                need,
                replaced.isEmpty() && dropped.isEmpty()
                        ? 0
                        : freed + need - operation.content().bodyOrEmpty().length());
        return dropped;
    }

    /** What is about to be {@code freed} makes room in the database but none for the WAL */
    public void takeBytes(long need, long freed) {
        if (need - freed > underLimit || need > onDisk) {
            // The running figures are estimates on the safe side, so look again before refusing.
            Space space = transaction.space();
            long disk = space.onDisk();
            underLimit = space.underLimit(maxSize);
            if ((need - freed > underLimit || need > disk) && need <= maxSize && space.giveWay()) {
                underLimit = space.underLimit(maxSize);
                disk = space.onDisk();
            }
            onDisk = disk - taken;
        }
        if (need - freed > Math.max(0, underLimit)) {
            throw full(
                    need, "the store is full (max_size is " + Sizes.format(maxSize) + ")" + ADVICE + "raise max_size.");
        }
        if (need > onDisk) {
            throw full(need, "the disk is full" + ADVICE + "free some space.");
        }
        underLimit -= need - freed;
        onDisk -= need;
        taken += need / 2;
    }

    private List<Arrivals.Removable> withinQuota(
            Operation operation, KindConfig.Quota quota, List<Arrivals.Removable> replaced) {
        String kind = operation.lane().kind();
        Kinds.Tally tally = transaction.kinds().of(kind);
        boolean waits = operation.state() == State.PENDING;
        long[] over = {
            waits ? tally.waiting() + 1 - replaced.size() - quota.maxPending() : 0,
            tally.bytes() + operation.content().bodyOrEmpty().length() - bytes(replaced) - quota.maxBytes()
        };
        if (over[0] <= 0 && over[1] <= 0) {
            return List.of();
        }
        List<Arrivals.Removable> dropped = new ArrayList<>();
        // A line that is only being kept for a person to look at must not push good ones out.
        if (quota.dropOldest() && waits) {
            Set<Long> gone = replaced.stream().map(Arrivals.Removable::id).collect(Collectors.toSet());
            transaction.arrivals().offerOldest(kind, oldest -> {
                if (!gone.contains(oldest.id())) {
                    dropped.add(oldest);
                    over[0]--;
                    over[1] -= oldest.bytes();
                }
                return over[0] > 0 || over[1] > 0;
            });
        }
        if (over[0] > 0 || over[1] > 0) {
            String cap = over[0] > 0
                    ? "max_pending is " + quota.maxPending()
                    : "max_size is " + Sizes.format(quota.maxBytes());
            throw new Failure(
                    Failure.Type.FULL, "the kind " + kind + " is full (its " + cap + ")" + ADVICE + "raise that.");
        }
        return dropped;
    }

    private Failure full(long need, String message) {
        refusedBytes = need;
        return new Failure(Failure.Type.FULL, message);
    }

    private static long bytes(List<Arrivals.Removable> removables) {
        long total = 0;
        for (Arrivals.Removable removable : removables) {
            total += removable.bytes();
        }
        return total;
    }
}
