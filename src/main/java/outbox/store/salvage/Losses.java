package outbox.store.salvage;

import java.time.Instant;
import java.util.UUID;
import outbox.model.Keys;
import outbox.store.sqlite.Sql;
import outbox.util.Numbers;

/** Works out how many operations a salvage has lost, and makes sure that their ids and keys do no harm. */
final class Losses {
    /** An id above this comes from a flipped bit, and would use up the ids that are left. */
    private static final long HIGHEST_LIKELY_ID = Keys.HIGHEST_ID / 2;

    private final Sql sql;
    private final Layout.Queries queries;

    Losses(Sql sql, Layout.Queries queries) {
        this.sql = sql;
        this.queries = queries;
    }

    /**
     * Returns what to tell the user.
     *
     * @param countsAreCurrent the running counts that were saved are of the same moment as the operations
     */
    String settle(boolean countsAreCurrent, boolean sawStoreRow, Instant now) {
        boolean counted = countsAreCurrent && everyKindHasCounts();
        sql.update("DELETE FROM operation WHERE id NOT BETWEEN 1 AND ?", HIGHEST_LIKELY_ID);
        sql.update("DELETE FROM operation WHERE id IN (" + queries.deliveredIds() + ")");
        long saved = sql.number("SELECT count(*) FROM (" + queries.undelivered() + ")");
        long lost = sql.number(queries.expected()) - saved;

        if (!counted || lost > 0) {
            forgetKeysOfTheAbsent();
        }
        boolean sawCounters = sawStoreRow && (queries.kindsKnowLastId() ? counted : countsAreCurrent);
        moveLastIdPastAllThatWereUsed(sawCounters, now);
        sql.update(
                "UPDATE store SET device = ? WHERE device IS NULL",
                UUID.randomUUID().toString());

        return "Saved " + Numbers.count(saved, "undelivered operation") + "; " + describe(counted, lost) + ".";
    }

    private boolean everyKindHasCounts() {
        String uncounted =
                "SELECT count(*) FROM (" + queries.undelivered() + ") WHERE kind NOT IN (SELECT name FROM kind)";
        return sql.number("SELECT count(*) FROM kind") > 0 && sql.number(uncounted) == 0;
    }

    /**
     * Feeding a lost operation again must store it again. Where a lost one cannot be told from one that left long ago,
     * a repeat under the same key is the lesser harm.
     */
    private void forgetKeysOfTheAbsent() {
        sql.update("DELETE FROM known_key WHERE operation_id NOT IN (" + queries.ids() + ")");
    }

    private void moveLastIdPastAllThatWereUsed(boolean sawCounters, Instant now) {
        int unlikely = clearUnlikelyLastIds("store");
        long highest = sql.number("SELECT max(id) FROM (" + queries.ids() + ")");
        if (queries.kindsKnowLastId()) {
            unlikely += clearUnlikelyLastIds("kind");
            highest = Math.max(highest, sql.number("SELECT max(last_id) FROM kind"));
        }
        if (!sawCounters || unlikely > 0) {
            // No store has given out an id for every second since 1970.
            highest = Math.max(highest, now.getEpochSecond());
        }
        sql.update("UPDATE store SET last_id = max(last_id, ?)", highest);
    }

    private int clearUnlikelyLastIds(String table) {
        return sql.update("UPDATE " + table + " SET last_id = 0 WHERE last_id NOT BETWEEN 0 AND ?", HIGHEST_LIKELY_ID);
    }

    private static String describe(boolean counted, long lost) {
        if (!counted) {
            return "how many were lost is not known";
        }
        if (lost <= 0) {
            return "none was lost";
        }
        return lost + " could not be read and " + (lost == 1 ? "is" : "are") + " lost";
    }
}
