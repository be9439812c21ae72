package outbox.store;

import outbox.model.Lane;
import outbox.request.Content;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.sqlite.Sql;

/** How much more the store may take in. */
public final class Space {
    /** The pages that any commit touches beside the new rows. */
    private static final long SLACK = 128 << 10;

    private static final long LEAST_USEFUL = 16 << 10;

    private final Transaction transaction;
    private final Sql sql;
    private final Folder folder;

    Space(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
        folder = transaction.store.folder();
    }

    /** The room that an operation takes, with its indexes; an estimate on the high side. */
    public static long needFor(Lane lane, Content content) {
        long text = 4L * (lane.kind().length() + lane.group().length())
                + 2L * content.url().length()
                + content.headers().text().length();
        long body = content.bodyOrEmpty().length();
        return 256 + text + body + (body <= Chunks.INLINE_BYTES ? body / 4 : body / 100);
    }

    public long underLimit(long maxSize) {
        return maxSize - (pages() - freePages()) * Schema.PAGE_SIZE;
    }

    /**
     * New rows go to the WAL and later to the database, so they need their room twice. Counting that now is what lets
     * the WAL be checkpointed, and the reserve suffice, if the disk fills up afterwards.
     */
    public long onDisk() {
        long owed = Math.max(0, pages() * Schema.PAGE_SIZE - folder.size(Folder.DATABASE))
                + Math.max(0, Reserve.SIZE - folder.size(Reserve.FILE));
        long free = folder.freeBytes() - owed - SLACK;
        return Math.min(free, (free + freePages() * Schema.PAGE_SIZE) / 2);
    }

    /** Receipts give way before anything is refused. Says whether there were any. */
    public boolean giveWay() {
        return transaction.receipts().clear();
    }

    /** Whether there is no room to speak of, or still none for what was last refused. */
    public boolean isFull(long maxSize) {
        long refused = sql.number("SELECT refused_bytes FROM store WHERE EXISTS (SELECT 1 FROM operation)");
        long receipts = 0;
        long need = Math.max(refused, LEAST_USEFUL);
        if (underLimit(maxSize) < need) {
            receipts = sql.number("SELECT sum(100 + length(url) + length(history) + length(reply)) FROM receipt");
        }
        return underLimit(maxSize) + receipts < need || onDisk() < need;
    }

    public long freePages() {
        return sql.number("PRAGMA freelist_count");
    }

    private long pages() {
        return sql.number("PRAGMA page_count");
    }
}
