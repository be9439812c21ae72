package outbox.chain;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import outbox.body.Body;
import outbox.model.Operation;
import outbox.request.KeptReply;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;
import outbox.util.Labels;

/** What is known of the operations that others follow. */
public final class Parents {
    enum Fate {
        WAITING,
        DELIVERED,
        /** Parked or gone. */
        LOST
    }

    private final Transaction transaction;
    private final Sql sql;

    public Parents(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** The parents that the follower still waits for, oldest first. */
    public List<Long> of(long follower) {
        return sql.list("SELECT parent FROM link WHERE follower = ? ORDER BY parent", Row::number, follower);
    }

    /** The first parent that is parked or gone. Zero stands for a parent that an import did not find. */
    public Optional<Long> firstLost(Operation follower) {
        return follower.awaits()
                ? of(follower.id()).stream().filter(this::isLost).findFirst()
                : Optional.empty();
    }

    /** The parents whose values a delivered follower was sent with. */
    public List<Long> formerlyBound(long follower) {
        return former(follower, "=\\d{1,18}");
    }

    /** All the parents that a delivered follower had. */
    List<Long> former(long follower) {
        return former(follower, "=?\\d{1,18}");
    }

    /** The column "followed" has a word for each link that is over: the parent's id, after "=" if it was bound. */
    void noteFormer(long follower, Link.Open link) {
        String word = (link.name().isEmpty() ? "" : "=") + link.parent();
        sql.update("UPDATE operation SET followed = coalesce(followed, '') || ? WHERE id = ?", " " + word, follower);
    }

    private List<Long> former(long follower, String wordPattern) {
        String words = sql.first("SELECT coalesce(followed, '') FROM operation WHERE id = ?", Row::text, follower)
                .orElse("");
        return Stream.of(words.split(" ", -1))
                .filter(word -> word.matches(wordPattern))
                .map(word -> Long.valueOf(word.replace("=", "")))
                .distinct()
                .toList();
    }

    boolean isLost(long parent) {
        return fate(parent) == Fate.LOST;
    }

    /** A receipt may be pruned before the last follower has heard of it, so the note of the delivery counts first. */
    Fate fate(long parent) {
        return sql.first("""
                SELECT CASE WHEN (SELECT reply_head NOT NULL FROM recheck WHERE parent = ?1) THEN 'delivered'
                    ELSE coalesce((SELECT iif(delivered, 'delivered', iif(parked, 'lost', 'waiting'))
                        FROM operation WHERE id = ?1), 'lost') END
                """, row -> Labels.parse(Fate.values(), row.text()), parent)
                .orElseThrow();
    }

    KeptReply reply(long delivered) {
        String query = """
                SELECT holder.reply_head, holder.reply FROM recheck own JOIN recheck holder ON holder.parent >= own.parent
                WHERE own.parent = ? AND own.reply_head NOT NULL AND holder.unit IS own.unit AND holder.reply_head <> ''
                ORDER BY holder.parent LIMIT 1
                """;
        return sql.first(query, row -> KeptReply.unseal(row.text(), Body.of(row.bytes())), delivered)
                .orElseGet(() -> transaction.receipts().keptReply(delivered));
    }

    String whyLost(long parent) {
        if (parent == 0) {
            return "it follows one that was not imported";
        }
        boolean gone = transaction.operations().find(parent).isEmpty();
        return "it follows #" + parent + ", which is " + (gone ? "no longer in the store" : "parked");
    }
}
