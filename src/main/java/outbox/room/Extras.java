package outbox.room;

import java.util.Set;
import outbox.config.StoreConfig;
import outbox.model.Operation;
import outbox.store.tables.KnownKeys;
import outbox.store.tables.Transaction;

/** What the store keeps only while it has room. They go a few at a time, and the least useful first. */
final class Extras {
    private static final int AT_ONCE = 64;
    private static final int KEPT_AT_ONCE = 16;

    /** About what a remembered key takes, with its index. */
    private static final int KEY_BYTES = 160;

    private final Transaction transaction;
    private final StoreConfig config;
    private long lastNotice;

    Extras(Transaction transaction, StoreConfig config) {
        this.transaction = transaction;
        this.config = config;
    }

    /** For the sake of newer records, or of a notice. Says whether any went. */
    boolean giveWayToRecords() {
        return transaction.retention().releaseKept(null, KEPT_AT_ONCE)
                || transaction.receipts().giveWayExceptNewest(AT_ONCE)
                || transaction.retention().cutRecords(AT_ONCE)
                || transaction.features().giveWay();
    }

    /**
     * For the sake of a user's operation. Says whether any went.
     *
     * @param parents operations whose replies are still wanted
     */
    boolean giveWayToWork(Set<Long> parents) {
        return transaction.retention().releaseKept(null, KEPT_AT_ONCE)
                || transaction.receipts().giveWay(AT_ONCE, parents)
                || transaction.retention().cutRecords(AT_ONCE)
                || transaction.features().giveWay()
                || dropNotices()
                || forgetOldKeys();
    }

    private boolean dropNotices() {
        Victims victims = new Victims(transaction, config);
        while (victims.count() < AT_ONCE) {
            Operation notice = transaction.operations().noticeAfter(lastNotice).orElse(null);
            if (notice == null) {
                break;
            }
            lastNotice = notice.id();
            victims.offerToDrop(notice);
        }
        return victims.remove() > 0;
    }

    /** A forgotten key may let a repeat through, so the keys keep a tenth of the store whatever else wants it. */
    private boolean forgetOldKeys() {
        return transaction
                .knownKeys()
                .prune((int) Math.min(KnownKeys.KEPT, config.maxSize() / 10 / KEY_BYTES), AT_ONCE);
    }
}
