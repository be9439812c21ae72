package outbox.chain;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.policy.Eligibility;
import outbox.request.KeptReply;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;

/**
 * Keeps followers in step with their parents. A parent's change is noted in its own commit, and is passed on to only so
 * many followers in each, so that no number of them makes a commit too large for a full disk.
 */
public final class Chains implements Feature {
    private static final int MOST_IN_A_COMMIT = 200;
    /** So many followers are told before the growth of the store is looked at again. */
    private static final int AT_ONCE = 10;

    /** Once the values that followers take have added so many bytes to the store, the commit tells no more. */
    private static final int MOST_GROWTH = 64 << 10;

    /** A follower that waits, and that no parent will ever wake. */
    private static final String STRANDED = """
            SELECT count(*) FROM operation o WHERE awaits AND NOT parked AND NOT EXISTS (SELECT 1 FROM link
                WHERE follower = o.id AND (parent IN (SELECT parent FROM recheck)
                    OR (SELECT NOT parked AND NOT delivered FROM operation WHERE id = parent)))
            """;

    /** A parent whose followers after {@code done} have yet to hear of its change. */
    private record Recheck(long parent, long done, boolean rationed) {}

    private final Transaction transaction;
    private final Sql sql;
    private int left = MOST_IN_A_COMMIT;
    private long grown;

    /** Spares a store without chains every other query. Null until it is known. */
    private @Nullable Boolean used;

    public Chains(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            hearOfParent(event);
        }
        for (Event event : events) {
            hearOfFollower(event);
        }
        if (isUsed()) {
            passOn();
        }
    }

    @Override
    public boolean isBehind() {
        Recheck next = isUsed() ? nextRecheck().orElse(null) : null;
        return next != null
                && (!isRationed(next) || !new Rationing(transaction).due().isEmpty());
    }

    @Override
    public Eligibility.@Nullable Hold holdOn(LaneState lane) {
        if (!lane.front().awaiting()) {
            return null;
        }
        long parent =
                new Parents(transaction).of(lane.head()).stream().findFirst().orElse(0L);
        boolean lacksRoom =
                new Rationing(transaction).hasTooManyParked(lane.lane().kind())
                        && sql.number("SELECT rationed FROM recheck WHERE parent = ?", parent) != 0;
        String why = "#" + lane.head() + " follows #" + parent
                + (lacksRoom
                        ? ", and has no room for its values; discard what is parked, or make room"
                        : ", which is not delivered yet");
        return new Eligibility.Hold(Eligibility.Cause.AFTER, why, null, parent);
    }

    @Override
    public boolean isConsistent() {
        return sql.number(STRANDED) == 0;
    }

    private void hearOfParent(Event event) {
        if (event instanceof Event.Delivered delivered) {
            noteDelivery(delivered);
        } else if (event instanceof Event.Parked parked) {
            noteChange(parked.operation());
        } else if (event instanceof Event.Revived revived) {
            noteChange(revived.operation());
        } else if (event instanceof Event.Removed removed) {
            noteChange(removed.operation());
        }
    }

    private void hearOfFollower(Event event) {
        if (event instanceof Event.FollowerAdded added) {
            followers().adopt(added.id());
        } else if (event instanceof Event.Revived revived && revived.operation().awaits()) {
            followers().adopt(revived.operation().id());
        } else if (event instanceof Event.Replayed replayed) {
            followers().relink(replayed.operation().id());
        } else if (event instanceof Event.Removed removed && removed.operation().awaits()) {
            followers().unlink(removed.operation().id());
        } else if (event instanceof Event.Salvaged) {
            adoptAll();
        }
    }

    /** The reply goes along, once, since the parent's receipt may be pruned before the last follower has heard. */
    private void noteDelivery(Event.Delivered delivered) {
        if (!isUsed()) {
            return;
        }
        List<Long> parents = delivered.ids().stream().filter(this::hasFollowers).toList();
        KeptReply reply = delivered.reply();
        for (int i = 0; i < parents.size(); i++) {
            boolean last = i == parents.size() - 1;
            sql.update(
                    "REPLACE INTO recheck (parent, unit, reply_head, reply) VALUES (?, ?, ?, ?)",
                    parents.get(i),
                    delivered.operation().unitId(),
                    last ? reply.sealed() : "",
                    last ? reply.bytes().bytes() : null);
        }
    }

    /** Between the members of a batch there may be other parents, whose followers then only look again. */
    private void noteChange(Operation unit) {
        if (isUsed()) {
            sql.update("""
                    INSERT INTO recheck (parent) SELECT DISTINCT parent FROM link WHERE parent BETWEEN ? AND ?
                    ON CONFLICT DO UPDATE SET done = 0
                    """, unit.unitId(), unit.lastId());
        }
    }

    private void passOn() {
        Followers followers = new Followers(transaction);
        while (left > 0) {
            Recheck next = nextRecheck().orElse(null);
            if (next == null) {
                return;
            }
            if (isRationed(next)) {
                tellThoseDue(followers);
                return;
            }
            long before = transaction.space().used();
            tellNext(next, followers);
            grown += transaction.space().used() - before;
            if (grown > MOST_GROWTH) {
                left = 0;
            }
        }
    }

    private void tellNext(Recheck recheck, Followers followers) {
        String query = "SELECT follower FROM link WHERE parent = ? AND follower > ? ORDER BY follower LIMIT ?";
        List<Long> ids = sql.list(query, Row::number, recheck.parent, recheck.done, AT_ONCE);
        ids.forEach(followers::update);
        if (ids.size() < AT_ONCE) {
            if (recheck.rationed || !new Rationing(transaction).keepIfWanted(recheck.parent)) {
                sql.update("DELETE FROM recheck WHERE parent = ?", recheck.parent);
            }
        } else {
            sql.update("UPDATE recheck SET done = ? WHERE parent = ?", ids.get(ids.size() - 1), recheck.parent);
        }
        left -= Math.max(1, ids.size());
    }

    private boolean isRationed(Recheck recheck) {
        return recheck.rationed && transaction.isShortOfRoom();
    }

    private void tellThoseDue(Followers followers) {
        Rationing rationing = new Rationing(transaction);
        List<Long> due = rationing.due();
        due.forEach(followers::updateInItsTurn);
        left -= due.size();
        rationing.forgetFinished();
    }

    /** The links are only an index of the followers' options, so after a salvage they are made anew. */
    private void adoptAll() {
        sql.script("DELETE FROM link; UPDATE recheck SET done = 0");
        sql.list("SELECT id FROM operation WHERE awaits AND NOT delivered", Row::number)
                .forEach(followers()::adopt);
    }

    private Optional<Recheck> nextRecheck() {
        // The rationed come last, since they may have to wait for room.
        String query =
                "SELECT parent, done, rationed FROM recheck INDEXED BY recheck_order ORDER BY rationed, parent LIMIT 1";
        return sql.first(query, row -> new Recheck(row.number(), row.number(), row.flag()));
    }

    private boolean hasFollowers(long parent) {
        return sql.number("SELECT EXISTS (SELECT 1 FROM link WHERE parent = ?)", parent) != 0;
    }

    private Followers followers() {
        used = true;
        return new Followers(transaction);
    }

    private boolean isUsed() {
        if (used == null) {
            used = sql.number("SELECT EXISTS (SELECT 1 FROM link) OR EXISTS (SELECT 1 FROM recheck)") != 0;
        }
        return used;
    }
}
