package outbox.room;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.store.tables.Transaction;
import outbox.util.Sizes;

/** A kind's {@code max_pending} and {@code max_size}. A user's operations and outbox's own are held to them apart. */
final class Caps {
    private final Transaction transaction;

    /** By kind. An instance sees operations of one role only, so admitting them does not change these. */
    private final Map<String, KindCounts> ofOtherRole = new HashMap<>();

    Caps(Transaction transaction) {
        this.transaction = transaction;
    }

    /** The cap that the operation would go past once the victims have gone, in words; null for none. */
    @Nullable
    String overrun(Operation operation, KindConfig.Quota quota, Victims victims) {
        if (isPastCount(operation, quota, victims)) {
            return "max_pending is " + quota.maxPending();
        }
        return isPastSize(operation, quota, victims) ? "max_size is " + Sizes.format(quota.maxBytes()) : null;
    }

    boolean isPastSize(Operation operation, KindConfig.Quota quota, Victims victims) {
        long growth =
                operation.content().bodyOrEmpty().length() - victims.counts().bytes();
        return isPastSize(operation.lane().kind(), operation.role(), growth, quota);
    }

    boolean isPastSize(String kind, Role role, long growth, KindConfig.Quota quota) {
        if (quota.maxBytes() == Long.MAX_VALUE) {
            return false;
        }
        return all(kind).bytes() - others(kind, role).bytes() + growth > quota.maxBytes();
    }

    private boolean isPastCount(Operation operation, KindConfig.Quota quota, Victims victims) {
        if (quota.maxPending() == Long.MAX_VALUE || operation.state() != State.PENDING) {
            return false;
        }
        String kind = operation.lane().kind();
        return all(kind).waiting()
                        - others(kind, operation.role()).waiting()
                        - victims.counts().waiting()
                >= quota.maxPending();
    }

    /** After operations of the other role may have been removed. */
    void forget() {
        ofOtherRole.clear();
    }

    private KindCounts all(String kind) {
        return transaction.kinds().counts(kind);
    }

    private KindCounts others(String kind, Role role) {
        return ofOtherRole.computeIfAbsent(kind, any -> {
            KindCounts own = transaction.operations().ownCounts(kind);
            if (role == Role.USER) {
                return own;
            }
            KindCounts all = all(kind);
            KindCounts others = new KindCounts(
                    all.waiting() - own.waiting(), all.parked() - own.parked(), all.bytes() - own.bytes(), 0, 0);
            // A report counts against no cap, not even that of notices.
            for (Operation report : transaction.operations().reports()) {
                if (report.lane().kind().equals(kind)) {
                    others = others.plus(KindCounts.of(
                            report.state(), 1, report.content().bodyOrEmpty().length()));
                }
            }
            return others;
        });
    }
}
