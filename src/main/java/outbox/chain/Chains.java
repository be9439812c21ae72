package outbox.chain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.DeliveryState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.KeptReply;
import outbox.store.files.BodyFiles;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Members;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/**
 * Keeps followers in step with their parents. A parent's change is only noted in its own commit, and {@link #advance}
 * passes it on a few at a time, so that no number of followers makes a commit too large for a full disk.
 */
public final class Chains {
    private static final int MOST_AT_ONCE = 200;

    private final Transaction transaction;
    private final Sql sql;

    /** Spares a store without chains every other query. */
    private @Nullable Boolean used;

    /** The followers of one parent mostly ask the same. */
    private final Map<Link.Open, Optional<Link>> answers = new HashMap<>();

    Chains(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Lets some followers hear of their parents' changes. Says whether there are more. */
    public boolean advance() {
        for (int left = MOST_AT_ONCE; isUsed(); ) {
            long[] next = sql.first(
                            "SELECT parent, done FROM recheck LIMIT 1", row -> new long[] {row.number(), row.number()})
                    .orElse(null);
            if (next == null || left <= 0) {
                return next != null;
            }
            String query = "SELECT follower FROM link WHERE parent = ? AND follower > ? ORDER BY follower LIMIT ?";
            List<Long> followers = sql.list(query, Row::number, next[0], next[1], left);
            followers.forEach(this::reconcile);
            if (followers.size() < left) {
                sql.update("DELETE FROM recheck WHERE parent = ?", next[0]);
            } else {
                sql.update("UPDATE recheck SET done = ? WHERE parent = ?", followers.get(left - 1), next[0]);
            }
            left -= Math.max(1, followers.size());
        }
        return false;
    }

    public boolean isBehind() {
        return sql.number("SELECT EXISTS (SELECT 1 FROM recheck)") != 0;
    }

    /** For an operation that awaits others, and is new to the store or back in line. */
    public void adopt(long id) {
        used = true;
        Operation follower = transaction.operations().find(id).orElseThrow();
        for (long parent :
                follower.isHeadIntact() ? Chain.of(follower.content().options()).parents() : List.<Long>of()) {
            sql.update("INSERT OR IGNORE INTO link (parent, follower) VALUES (?, ?)", parent, id);
        }
        reconcile(id);
    }

    /** The first of its parents that is parked or gone. Zero stands for one that an import did not find. */
    public Optional<Long> lostParent(Operation follower) {
        return parents(follower.id()).stream().filter(this::isLost).findFirst();
    }

    /** Those that it still waits for, oldest first. */
    public List<Long> parents(long follower) {
        return sql.list("SELECT parent FROM link WHERE follower = ? ORDER BY parent", Row::number, follower);
    }

    /** The parents that a delivered operation had; with {@code bound}, only those whose values it was sent with. */
    public List<Long> formerParents(long follower, boolean bound) {
        return Stream.of(sql.first("SELECT coalesce(followed, '') FROM operation WHERE id = ?", Row::text, follower)
                        .orElse("")
                        .split(" ", -1))
                .filter(word -> word.matches(bound ? "=\\d{1,18}" : "=?\\d{1,18}"))
                .map(word -> Long.valueOf(word.replace("=", "")))
                .distinct()
                .toList();
    }

    /**
     * For one that is sent again: it waits once more for those of its parents that are too. Returns it as it now is.
     */
    Operation relink(Operation replayed) {
        List<Link> links = formerParents(replayed.id(), false).stream()
                .filter(parent -> sql.number("SELECT NOT delivered FROM operation WHERE id = ?", parent) != 0)
                .<Link>map(parent -> new Link.Open(parent, "", ""))
                .toList();
        Content content = replayed.content();
        return links.isEmpty() || replayed.batch() != null
                ? replayed
                : transaction.writer().rewrite(replayed, content.with(new Chain(links).into(content.options())));
    }

    /** By a person's decision, it no longer waits for those that are parked or gone. */
    public void abandonLostParents(Operation follower) {
        if (follower.awaits() && follower.isHeadIntact()) {
            Chain chain = Chain.of(follower.content().options());
            store(
                    follower,
                    chain,
                    chain.with(link -> !isLost(link.parent())
                            ? link
                            : link.name().isEmpty()
                                    ? null
                                    : new Link.Missing(link.name(), "#" + link.parent() + " was not delivered")));
        }
    }

    /** After a salvage, which then adopts every follower again. */
    public void forgetLinks() {
        sql.script("DELETE FROM link; UPDATE recheck SET done = 0");
    }

    /** The operation or its batch has parked, is back in line, or is about to go. {@code reply} is for a delivery. */
    void changed(Operation unit, @Nullable KeptReply reply) {
        if (isUsed()) {
            answers.clear();
            sql.update(
                    "REPLACE INTO recheck (parent, reply_head, reply) SELECT id, ?7, ?8 FROM operation o INDEXED BY in_lane WHERE "
                            + Members.UNIT + " AND EXISTS (SELECT 1 FROM link WHERE parent = o.id)",
                    Members.unit(unit),
                    reply == null ? null : reply.sealed(),
                    reply == null ? null : reply.bytes().bytes());
        }
    }

    void unlink(long follower) {
        sql.update("DELETE FROM link WHERE follower = ?", follower);
    }

    private void reconcile(long id) {
        Operation follower =
                transaction.operations().find(id).filter(Operation::awaits).orElse(null);
        if (follower == null || !follower.isHeadIntact()) {
            unlink(id);
            if (follower != null) {
                park(follower, Reason.INVALID, requireNonNull(follower.damage()));
            }
            return;
        }
        Chain before = Chain.of(follower.content().options());
        Chain chain = before.with(link -> answer(link).orElse(null));
        Long lost = chain.parents().stream().filter(this::isLost).findFirst().orElse(null);
        DeliveryState delivery = follower.delivery();

        if (lost == null && delivery.parkedReason() == Reason.ORPHANED && delivery.superseded()) {
            park(follower, Reason.SUPERSEDED, "a later write to its URL went while it was orphaned");
        } else if (lost == null && delivery.parkedReason() == Reason.ORPHANED) {
            follower = transaction.writer().requeue(follower);
        }
        try {
            String url = follower.content().url();
            follower = store(follower, before, chain);
            if (lost != null) {
                boolean gone = sql.number("SELECT count(*) FROM operation WHERE id = ?", lost) == 0;
                park(
                        follower,
                        Reason.ORPHANED,
                        lost == 0
                                ? "it follows one that was not imported"
                                : "it follows #" + lost + ", which is " + (gone ? "no longer in the store" : "parked"));
            } else if (chain.parents().isEmpty() && follower.awaits() && follower.state() == State.PENDING) {
                follower = fill(follower, chain);
            }
            if (!follower.content().url().equals(url)) {
                parkIfOverwritten(id);
            }
        } catch (Failure unfit) {
            unlink(id);
            park(follower, Reason.INVALID, Text.shorten(unfit.sentence(), Outcome.DETAIL_CHARS));
        }
    }

    /** Returns the follower as it now is. */
    private Operation store(Operation follower, Chain before, Chain chain) {
        if (chain.equals(before)) {
            return follower;
        }
        Content content = follower.content();
        // A later write to its URL must find it under that URL, even while it waits for more.
        String url = chain.parents().isEmpty() ? content.url() : Placeholders.earlyUrl(content.url(), chain);
        Operation stored = transaction
                .writer()
                .rewrite(follower, content.at(url, content.headers()).with(chain.into(content.options())));
        Set<Long> open = Set.copyOf(chain.parents());
        for (Link link : before.links()) {
            if (link instanceof Link.Open over && !open.contains(over.parent())) {
                sql.update("DELETE FROM link WHERE parent = ? AND follower = ?", over.parent(), follower.id());
                sql.update(
                        "UPDATE operation SET followed = coalesce(followed, '') || ? WHERE id = ?",
                        (over.name().isEmpty() ? " " : " =") + over.parent(),
                        follower.id());
            }
        }
        return stored;
    }

    /** While its URL was not known, no later write to that could mark it as superseded. */
    private void parkIfOverwritten(long id) {
        Operation write = transaction.operations().find(id).orElseThrow();
        long later = write.content().overwrites() ? transaction.overwrites().laterThan(write) : 0;
        if (later != 0) {
            transaction.writer().supersede(write, later);
        }
    }

    /** Returns the follower as it now is. */
    @SuppressWarnings("ReferenceEquality")
    private Operation fill(Operation follower, Chain chain) {
        Content content = follower.content();
        Content filled;
        try {
            filled = Placeholders.fill(content, chain, follower.json());
        } catch (UncheckedIOException lost) {
            throw Failure.data(requireNonNullElse(follower.damage(), Failure.cause(lost)));
        }
        Body body = filled.body();
        if (body != null && body != content.body()) {
            // Its new checksum would otherwise vouch for the damage.
            String damage = follower.damage();
            if (damage != null) {
                throw Failure.data(damage);
            }
            if (body.length() > BodyFiles.INLINE_BYTES
                    && body.length() > transaction.space().onDisk()) {
                throw Failure.data("the disk has no room for a copy of its body with the values filled in");
            }
            follower = transaction.writer().replaceBody(follower, body, follower.json());
        }
        return transaction
                .writer()
                .rewrite(follower, filled.withBody(follower.content().body()));
    }

    private void park(Operation follower, Reason reason, String why) {
        if (follower.state() == State.PENDING || follower.delivery().parkedReason() == Reason.ORPHANED) {
            transaction.writer().park(follower, reason, why);
        }
    }

    /**
     * The link itself until its parent is delivered; then what the reply has for it, or nothing if it needs no value.
     */
    private Optional<Link> answer(Link.Open link) {
        if (!state(link.parent()).equals("delivered")) {
            return Optional.of(link);
        }
        return link.name().isEmpty()
                ? Optional.empty()
                : answers.computeIfAbsent(
                        link, any -> Optional.ofNullable(reply(link.parent()).answer(link)));
    }

    private KeptReply reply(long parent) {
        return sql.first(
                        "SELECT reply_head, reply FROM recheck WHERE parent = ? AND reply_head NOT NULL",
                        row -> KeptReply.unseal(row.text(), Body.of(row.bytes())),
                        parent)
                .orElseGet(() -> transaction.receipts().keptReply(parent));
    }

    private boolean isLost(long parent) {
        return state(parent).equals("lost");
    }

    /** A receipt may be pruned before the last follower has heard of it. */
    private String state(long parent) {
        return sql.first("""
                SELECT CASE WHEN (SELECT reply_head NOT NULL FROM recheck WHERE parent = ?1) THEN 'delivered'
                    ELSE coalesce((SELECT iif(delivered, 'delivered', iif(parked, 'lost', 'waiting'))
                        FROM operation WHERE id = ?1), 'lost') END
                """, Row::text, parent).orElseThrow();
    }

    private boolean isUsed() {
        if (used == null) {
            used = sql.number("SELECT EXISTS (SELECT 1 FROM link) OR EXISTS (SELECT 1 FROM recheck)") != 0;
        }
        return used;
    }
}
