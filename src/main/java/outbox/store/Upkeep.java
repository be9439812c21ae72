package outbox.store;

import java.time.Duration;
import java.time.Instant;
import outbox.store.sqlite.Sql;

/** Gives back the room of what has left, in steps small enough for a full disk and for other writers to get between. */
final class Upkeep {
    private static final Duration READER_WAIT = Duration.ofMillis(200);

    private Upkeep() {}

    /** Says whether there is more to do. */
    static boolean step(Transaction transaction, Instant now) {
        int most = transaction.tight ? 64 : 1024;
        if (transaction.receipts().prune(most) || transaction.knownKeys().prune(KnownKeys.KEPT, most)) {
            return true;
        }
        long free = transaction.space().freePages();
        if (free > 0) {
            transaction.sql.script("PRAGMA incremental_vacuum(" + most + ")");
            return transaction.space().freePages() < free;
        }
        transaction.waits().prune(now);
        transaction.receipts().pruneAwaited(now);
        for (String scratch : transaction.store.folder().namesStartingWith("scratch-")) {
            // Its maker unlinks it at once, unless killed in that instant.
            transaction.store.folder().resolve(scratch).toFile().delete();
        }
        return transaction.space().freePages() > 0;
    }

    /** Deleted text lingers in the WAL until it is cut. A reader in the way only puts that off. */
    static void emptyLog(Sql sql) {
        sql.setBusyWait(READER_WAIT);
        try {
            sql.script("PRAGMA wal_checkpoint(TRUNCATE)");
        } finally {
            sql.setBusyWait(Sql.BUSY_WAIT);
        }
    }
}
