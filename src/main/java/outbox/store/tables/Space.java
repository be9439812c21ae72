package outbox.store.tables;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.files.ScratchFile;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** How much more the store may take in. */
public final class Space {
    /** The pages that any commit touches beside the new rows. */
    private static final long SLACK = 128 << 10;

    private static final long LEAST_ROW = 128;
    private static final long LEAST_USEFUL = 16 << 10;

    private final Transaction transaction;
    private final Sql sql;
    private final Folder folder;

    Space(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
        folder = transaction.folder;
    }

    /** The room that an operation takes, with its indexes and its spare; an estimate on the high side. */
    public static long needFor(Lane lane, Content content) {
        long text = 4L * (lane.kind().length() + lane.group().length())
                + 2L * content.url().length()
                + content.headers().text().length()
                + content.options().text().length();
        long body = content.bodyOrEmpty().length();
        return 256 + Spare.BYTES + text + body + (body <= BodyFiles.INLINE_BYTES ? body / 4 : 0);
    }

    /** The least that the users' undelivered operations take, together with an empty store. */
    public long leastForUsers() {
        transaction.kinds().flush();
        long all = sql.number("SELECT sum(bytes + ? * (waiting + parked)) FROM kind", LEAST_ROW);
        String own = "SELECT sum(? + coalesce(body_length, 0)) FROM operation INDEXED BY own WHERE " + Operations.OWN;
        long roots = sql.number("SELECT count(*) FROM sqlite_schema") * Schema.PAGE_SIZE;
        return roots + all - sql.number(own, LEAST_ROW);
    }

    /** What counts against {@code max_size}. */
    public long used() {
        return (pages() - freePages()) * Schema.PAGE_SIZE + fileBytes();
    }

    /** Of the bodies that are files. */
    public long fileBytes() {
        return sql.number("SELECT file_bytes FROM store");
    }

    /**
     * New rows go to the WAL and later to the database, so they need their room twice. Counting that now is what lets
     * the WAL be checkpointed, and the reserve suffice, if the disk fills up afterwards.
     */
    public long onDisk() {
        return onDiskLeaving(Reserve.SIZE);
    }

    /** As {@link #onDisk}, for what may spend the reserve down to {@code reserveFloor}. */
    public long onDiskLeaving(long reserveFloor) {
        long owed = Math.max(0, pages() * Schema.PAGE_SIZE - folder.size(Folder.DATABASE))
                + reserveFloor
                - folder.size(Reserve.FILE);
        long free = folder.freeBytes() - owed - SLACK;
        return Math.min(free, (free + freePages() * Schema.PAGE_SIZE) / 2);
    }

    /** Notes the room that an intake needed and did not get, or zero. */
    public void setRefused(long bytes) {
        sql.update("UPDATE store SET refused_bytes = ?1 WHERE refused_bytes <> ?1", bytes);
    }

    /** Cuts up to {@code most} free pages off the file, and says whether there were any. */
    public boolean shrink(int most) {
        long free = freePages();
        if (free > 0) {
            sql.script("PRAGMA incremental_vacuum(" + most + ")");
        }
        return freePages() < free;
    }

    /** Deletes the files that a kill left behind. Returns the names of the other bodies that no operation has. */
    public List<String> sweep() {
        try {
            ScratchFile.sweep(folder);
            return transaction.bodyFiles.sweep(new HashSet<>(
                    sql.list("SELECT body_file FROM operation WHERE body_file IS NOT NULL", Row::number)));
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    /** Whether there is no room to speak of, or still none for what was last refused. */
    public boolean isFull(long maxSize) {
        long refused = sql.number("SELECT refused_bytes FROM store WHERE (SELECT sum(waiting + parked) FROM kind)");
        long need = Math.max(refused, LEAST_USEFUL);
        long missing = need - (maxSize - used());
        return (missing > 0 && missing > transaction.receipts().bytes()) || onDisk() < need;
    }

    /** Whether nine tenths of {@code maxSize} are taken, apart from receipts, which would give way. */
    public boolean isNearlyFull(long maxSize) {
        long over = used() - (maxSize - maxSize / 10);
        return over >= 0 && over >= transaction.receipts().bytes();
    }

    public long freePages() {
        return sql.number("PRAGMA freelist_count");
    }

    private long pages() {
        return sql.number("PRAGMA page_count");
    }

    /** Before a refusal, which must not rest on a damaged number. */
    public void verify() {
        if (freePages() < 0 || freePages() > pages() || fileBytes() != sql.number(Consistency.FILE_BYTES)) {
            throw new SqlError("its record of its own size is wrong");
        }
    }
}
