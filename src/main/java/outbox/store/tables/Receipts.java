package outbox.store.tables;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.RawReply;
import outbox.body.ReplyFile;
import outbox.model.Cause;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.KeptReply;
import outbox.request.Secrets;
import outbox.store.files.ScratchFile;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.util.Limits;

/** What is kept of delivered operations and of replies, and the whole reply that a {@code send} waits for. */
public final class Receipts {

    private static final int KEPT = 10_000;
    private static final int KEPT_WHEN_TIGHT = 20;

    /** Pruning in every commit would write more pages each time. */
    private static final int PRUNE_EVERY = 250;

    private static final String DELIVERED = " FROM operation INDEXED BY in_order WHERE parked = 0 AND delivered = 1";
    private static final String ALL = DELIVERED + " AND receipt > 0";

    /** Takes a JSON array of the ids of operations and batches as ?2. */
    private static final String NOT_SPARED =
            " AND (?2 = '[]' OR coalesce(batch, id) NOT IN (SELECT value FROM json_each(?2)))";

    /** Of the whole replies, the newest so many bytes are kept. */
    private static final int WHOLE_REPLY_BYTES = 16 << 20;

    /** What a row has of a reply. {@code head} is a sealed {@link KeptReply}'s. */
    record Excerpt(Body start, @Nullable String head) {
        static final Excerpt NONE = new Excerpt(Body.EMPTY, null);
    }

    private final Transaction transaction;
    private final Sql sql;

    Receipts(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Asks whichever runner ends the operation to leave its whole reply in {@code file}. */
    public void await(long id, ScratchFile file) {
        sql.update("UPDATE operation SET reply_to = ? WHERE id = ?", file.number(), id);
    }

    /** The lanes in which a caller has asked for the reply to an operation above {@code id}, each with the newest. */
    public Map<Lane, Long> awaitedAfter(long id) {
        Map<Lane, Long> newest = new LinkedHashMap<>();
        String query = "SELECT kind, grp, id FROM operation NOT INDEXED WHERE id > ? AND reply_to NOT NULL ORDER BY id";
        sql.list(query, row -> newest.put(new Lane(row.text(), row.text()), row.number()) == null, id);
        return newest;
    }

    /** Why the attempt that parked the operation got no reply. */
    public Cause cause(Operation parked) {
        String label = sql.first("SELECT coalesce(cause, '') FROM operation WHERE id = ?", Row::text, parked.unitId())
                .orElse("");
        return Cause.ofLabel(label);
    }

    /** For {@code outbox curl}, which may wait in another process or repeat the key later. */
    void keepCause(Operation parked, Outcome outcome) {
        if (outcome.cause() != null) {
            sql.update("UPDATE operation SET cause = ? WHERE id = ?", outcome.cause(), parked.unitId());
        }
    }

    /** Of those who wait for the operation, or for another of its batch. */
    public List<ReplyFile> replyFiles(Operation operation) {
        String query = "SELECT reply_to FROM operation INDEXED BY in_lane WHERE reply_to NOT NULL AND " + Members.UNIT;
        return sql.list(query, row -> file(row.number()), Members.unit(operation));
    }

    /** What a runner left in {@code file}. A repeat of a key finds only what the row kept. */
    public RawReply collect(Operation operation, ScratchFile file) {
        RawReply whole = ReplyFile.read(file);
        if (whole != null) {
            return whole;
        }
        byte[] kept = transaction.operations().reply(operation);
        return RawReply.of(Body.of(kept), kept.length == Limits.KEPT_REPLY_BYTES);
    }

    /** Deletes about {@code most} of those past the limit, if they are worth a commit. Says whether it did. */
    public boolean prune(int most) {
        if (transaction.tight) {
            return giveWayExceptNewest(most);
        }
        long limit = newest() - KEPT;
        return limit - oldest() >= PRUNE_EVERY && deleteOldest(most, limit);
    }

    /** Whether the operation's address was delivered to lately. A receipt without one has only a likeness. */
    public boolean addressWorked(Operation operation) {
        String kind = operation.lane().kind();
        if (transaction.kinds().lastAddress(kind) == operation.address()) {
            return true;
        }
        Content content = operation.content();
        String query = "SELECT EXISTS (SELECT 1 FROM (SELECT kind, address, method, url, headers" + DELIVERED
                + " ORDER BY receipt DESC, kind DESC, id DESC LIMIT ?) WHERE kind = ?"
                + " AND coalesce(address = ?, (method, url, headers) = (?, ?, ?)))";
        List<String> likeness = List.of(
                content.method(),
                Secrets.maskUrl(content.url()),
                content.headers().names().text());
        return sql.number(query, 2 * KEPT, kind, operation.address(), likeness) != 0;
    }

    public boolean hasReply(Operation delivered) {
        return transaction.operations().reply(delivered).length > 0
                || !keptReply(delivered.id()).isEmpty();
    }

    /** A follower that comes later is told that it is no longer kept. */
    public void forgetReply(Operation delivered) {
        String table = delivered.batch() == null ? "operation" : "batch";
        sql.update(
                "UPDATE " + table + " SET (reply, reply_head) = (NULL, 'forgotten') WHERE id = ?", delivered.unitId());
        sql.update("DELETE FROM whole_reply WHERE unit = ?", delivered.unitId());
    }

    /**
     * Deletes about {@code most} of the oldest, for the sake of their room. Says whether there were any.
     *
     * @param spared operations whose replies are still wanted
     */
    public boolean giveWay(int most, Set<Long> spared) {
        String units =
                "[" + spared.stream().map(id -> String.valueOf(unitOf(id))).collect(Collectors.joining(",")) + "]";
        String oldest = "SELECT receipt" + ALL + NOT_SPARED + " ORDER BY receipt LIMIT ?1";
        return deleteUpTo(sql.number("SELECT max(receipt) FROM (" + oldest + ")", most, units), units);
    }

    /** As {@link #giveWay}, but the newest few stay, since a {@code send} may be about to read them. */
    public boolean giveWayExceptNewest(int most) {
        return deleteOldest(most, newest() - KEPT_WHEN_TIGHT);
    }

    /** About as much room as they take. */
    long bytes() {
        return sql.number(
                        "SELECT sum(100 + length(url) + length(history) + coalesce(length(reply), 0) + coalesce(body_length, 0))"
                                + DELIVERED)
                + sql.number("SELECT sum(length(body)) FROM whole_reply");
    }

    /** The number for the receipts of {@code count} operations. Now and then it prunes the oldest. */
    long next(int count) {
        long newest = newest();
        if (transaction.tight || newest % PRUNE_EVERY + count >= PRUNE_EVERY) {
            prune(count + (transaction.tight ? KEPT_WHEN_TIGHT : 2 * PRUNE_EVERY));
        }
        return newest + count;
    }

    /** The transport has taken the secrets out of the reply. */
    Excerpt keep(Operation sent, Outcome outcome) {
        if ((outcome.reply().length() == 0 && outcome.kept().isEmpty()) || transaction.isShortOfRoom()) {
            return Excerpt.NONE;
        }
        byte[] reply = outcome.reply().bytes();
        byte[] start = Arrays.copyOf(reply, Math.min(reply.length, Limits.KEPT_REPLY_BYTES));
        KeptReply kept = outcome.kept();
        byte[] whole = kept.bytes().bytes();
        if (whole.length > 0 && !Arrays.equals(whole, start)) {
            long position = sql.number("SELECT max(position) FROM whole_reply")
                    + Math.max(whole.length, Limits.KEPT_REPLY_BYTES);
            sql.update(
                    "INSERT INTO whole_reply (position, unit, body) VALUES (?, ?, ?)", position, sent.unitId(), whole);
            sql.update("DELETE FROM whole_reply WHERE position <= ?", position - WHOLE_REPLY_BYTES);
        }
        return new Excerpt(Body.of(start), kept.isEmpty() ? null : kept.sealed());
    }

    /** Of a delivered operation. */
    public KeptReply keptReply(long id) {
        return sql.first("""
                        SELECT coalesce(b.reply_head, o.reply_head, ''), coalesce(
                            (SELECT body FROM whole_reply WHERE unit = coalesce(batch, o.id) ORDER BY position DESC), b.reply, o.reply)
                        FROM operation o LEFT JOIN batch b ON b.id = batch WHERE o.id = ?
                        """, row -> KeptReply.unseal(row.text(), Body.of(row.bytes())), id)
                .orElseThrow();
    }

    void handOver(List<Long> waiters, Outcome outcome) {
        for (long waiter : waiters) {
            file(waiter).seal(outcome.status() == null ? null : outcome.reply(), outcome.is(Outcome.Mark.CUT));
        }
    }

    private ReplyFile file(long number) {
        return new ReplyFile(ScratchFile.path(transaction.folder, number));
    }

    private long newest() {
        return sql.number("SELECT max(receipt)" + ALL);
    }

    private long oldest() {
        return sql.number("SELECT min(receipt)" + ALL);
    }

    private long unitOf(long id) {
        return sql.number("SELECT coalesce(batch, id) FROM operation WHERE id = ?", id);
    }

    private boolean deleteOldest(int most, long lastReceipt) {
        return deleteUpTo(Math.min(lastReceipt, oldest() + most), "[]");
    }

    private boolean deleteUpTo(long receipt, String sparedUnits) {
        String chosen = ALL + " AND receipt <= ?1" + NOT_SPARED;
        if (sql.number("SELECT EXISTS (SELECT 1" + chosen + ")", receipt, sparedUnits) == 0) {
            return false;
        }
        transaction.meta().saveLastId();
        sql.update("DELETE FROM whole_reply WHERE unit IN (SELECT id" + chosen + ")", receipt, sparedUnits);
        sql.update("DELETE FROM batch WHERE id IN (SELECT batch" + chosen + ")", receipt, sparedUnits);
        return sql.update("DELETE" + chosen, receipt, sparedUnits) > 0;
    }
}
