package outbox.intake;

import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.chain.Chain;
import outbox.config.KindConfig;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.State;
import outbox.request.Options;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Space;
import outbox.store.tables.Transaction;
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

    /** Operations that are to make way. */
    private static final class Victims {
        final Set<Long> ids = new LinkedHashSet<>();
        long bytes;

        /** Only one that is pending outside any batch may. */
        boolean offer(Operation operation) {
            if (operation.state() == State.PENDING && operation.batch() == null && ids.add(operation.id())) {
                bytes += operation.content().bodyOrEmpty().length();
            }
            return true;
        }
    }

    public CapacityCheck(Transaction transaction, long maxSize) {
        this.transaction = transaction;
        this.maxSize = maxSize;
        underLimit = transaction.space().underLimit(maxSize);
        onDisk = transaction.space().onDisk();
    }

    long refusedBytes() {
        return refusedBytes;
    }

    /** Refuses, or else removes what {@code --replace} and {@code drop-oldest} ask for. Returns how many it dropped. */
    int makeRoomFor(Operation operation, NewOperation draft) {
        KindConfig.Quota quota = draft.config().quota();
        Victims victims = new Victims();
        if (draft.replace()) {
            Chain chain = Chain.of(operation.content().options());
            // URLs that are yet to be filled in are the same only if their values will be.
            boolean binds = chain.links().stream().anyMatch(link -> !link.name().isEmpty());
            transaction
                    .operations()
                    .eachWaitingLike(
                            operation.lane(),
                            operation.content(),
                            draft.sender(),
                            old -> chain.parents().contains(old.id())
                                    || (binds
                                            && !Objects.equals(
                                                    old.content().options().get(Options.Name.AFTER),
                                                    operation
                                                            .content()
                                                            .options()
                                                            .get(Options.Name.AFTER)))
                                    || victims.offer(old));
        }
        int replaced = victims.ids.size();
        // A line that is only being kept for a person to look at must not push good ones out.
        if (quota.dropOldest() && operation.state() == State.PENDING && overrun(operation, quota, victims) != null) {
            transaction
                    .operations()
                    .eachWaiting(
                            operation.lane().kind(),
                            oldest -> victims.offer(oldest) && overrun(operation, quota, victims) != null);
        }
        String cap = overrun(operation, quota, victims);
        if (cap != null) {
            throw new Failure(
                    Failure.Type.FULL,
                    "the kind " + operation.lane().kind() + " is full (its " + cap + ")" + ADVICE + "raise that.");
        }
        Body body = operation.content().bodyOrEmpty();
        long overhead = Space.needFor(operation.lane(), operation.content()) - body.length();
        take(body, overhead, victims.ids.isEmpty() ? 0 : victims.bytes + overhead);
        int removed = 0;
        for (long id : victims.ids) {
            transaction
                    .writer()
                    .remove(
                            transaction.operations().require(id, State.PENDING),
                            ++removed > replaced ? Removal.DROPPED : Removal.REPLACED);
        }
        return removed - replaced;
    }

    /** What is about to be {@code freed} makes room under the limit, but none for the WAL. */
    public void take(Body body, long overhead, long freed) {
        long need = body.length() + overhead;
        long needOnDisk = body instanceof ScratchFile ? overhead : need;
        if (need - freed > underLimit || needOnDisk > onDisk) {
            // The running figures are estimates on the safe side, so look again before refusing.
            Space space = transaction.space();
            space.verify();
            boolean more = need <= maxSize;
            while (more && (need - freed > space.underLimit(maxSize) || needOnDisk > space.onDisk())) {
                more = transaction.retention().releaseKept(null, 16)
                        || transaction.receipts().clear();
            }
            underLimit = space.underLimit(maxSize);
            onDisk = space.onDisk() - taken;
        }
        if (need - freed > Math.max(0, underLimit) || needOnDisk > onDisk) {
            refusedBytes = need;
            throw new Failure(
                    Failure.Type.FULL,
                    need - freed > Math.max(0, underLimit)
                            ? "the store is full (max_size is " + Sizes.format(maxSize) + ")" + ADVICE
                                    + "raise max_size."
                            : "the disk is full" + ADVICE + "free some space.");
        }
        underLimit -= need - freed;
        onDisk -= needOnDisk;
        taken += needOnDisk / 2;
    }

    /** The cap that the operation would go past, in words; null for none. */
    private @Nullable String overrun(Operation operation, KindConfig.Quota quota, Victims victims) {
        KindCounts counts = transaction.kinds().counts(operation.lane().kind());
        if (operation.state() == State.PENDING && counts.waiting() - victims.ids.size() >= quota.maxPending()) {
            return "max_pending is " + quota.maxPending();
        }
        long bytes = counts.bytes() + operation.content().bodyOrEmpty().length() - victims.bytes;
        return bytes > quota.maxBytes() ? "max_size is " + Sizes.format(quota.maxBytes()) : null;
    }
}
