package outbox.chain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/** Brings one follower at a time up to date with its parents. */
public final class Followers {
    private final Transaction transaction;
    private final Sql sql;
    private final Parents parents;

    /** The followers of one parent mostly ask the same. */
    private final Map<Link.Open, Link> answers = new HashMap<>();

    public Followers(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
        parents = new Parents(transaction);
    }

    /** By a person's decision, the follower no longer waits for parents that are parked or gone. */
    public void abandonLostParents(Operation follower) {
        if (follower.awaits() && follower.isHeadIntact()) {
            Chain chain = Chain.of(follower.content().options());
            store(follower, chain, chain.with(link -> parents.isLost(link.parent()) ? abandoned(link) : link));
        }
    }

    /** For an operation that awaits others, and is new to the store or back in line. */
    void adopt(long id) {
        Operation follower = transaction.operations().find(id).orElse(null);
        if (follower != null && follower.isHeadIntact()) {
            for (long parent : Chain.of(follower.content().options()).parents()) {
                sql.update("INSERT OR IGNORE INTO link (parent, follower) VALUES (?, ?)", parent, id);
            }
        }
        update(id);
    }

    /** A follower that is sent again waits once more for each parent that is sent again too. */
    void relink(long id) {
        Operation replayed = transaction.operations().find(id).orElseThrow();
        List<Link> links = new ArrayList<>();
        for (long parent : parents.former(id)) {
            if (sql.number("SELECT NOT delivered FROM operation WHERE id = ?", parent) != 0) {
                links.add(new Link.Open(parent, "", ""));
            }
        }
        if (!links.isEmpty() && replayed.batch() == null) {
            Content content = replayed.content();
            transaction.editor().rewrite(replayed, content.with(new Chain(links).into(content.options())));
            adopt(id);
        }
    }

    void unlink(long follower) {
        sql.update("DELETE FROM link WHERE follower = ?", follower);
    }

    /** Takes the values that have come and have room, and parks or frees it as its parents now stand. */
    void update(long id) {
        update(id, false);
    }

    /** As {@link #update(long)}, and no value is withheld. */
    void updateInItsTurn(long id) {
        update(id, true);
    }

    private void update(long id, boolean inTurn) {
        Operation follower =
                transaction.operations().find(id).filter(Operation::awaits).orElse(null);
        if (follower == null) {
            unlink(id);
        } else if (!follower.isHeadIntact()) {
            giveUp(follower, requireNonNull(follower.damage()));
        } else {
            try {
                update(follower, inTurn);
            } catch (Failure unfit) {
                giveUp(
                        transaction.operations().find(id).orElseThrow(),
                        Text.shorten(unfit.sentence(), Outcome.DETAIL_CHARS));
            }
        }
    }

    private void update(Operation follower, boolean inTurn) {
        String url = follower.content().url();
        Chain before = Chain.of(follower.content().options());
        Chain chain = before.with(link -> answer(link, inTurn));
        Optional<Long> lost = chain.parents().stream().filter(parents::isLost).findFirst();
        if (lost.isEmpty() && follower.delivery().parkedReason() == Reason.ORPHANED) {
            follower = bringBack(follower);
        }
        follower = store(follower, before, chain);
        if (lost.isPresent()) {
            park(follower, Reason.ORPHANED, parents.whyLost(lost.get()));
        } else if (chain.parents().isEmpty() && follower.awaits() && follower.state() == State.PENDING) {
            follower = fill(follower, chain);
        }
        if (!follower.content().url().equals(url)) {
            parkIfOverwritten(follower.id());
        }
    }

    /** Returns the orphan as it now is. */
    private Operation bringBack(Operation orphan) {
        if (!orphan.delivery().superseded()) {
            return transaction.writer().revive(orphan);
        }
        park(orphan, Reason.SUPERSEDED, "a later write to its URL went while it was orphaned");
        return transaction.operations().find(orphan.id()).orElseThrow();
    }

    private void giveUp(Operation follower, String why) {
        unlink(follower.id());
        park(follower, Reason.INVALID, why);
    }

    private static @Nullable Link abandoned(Link.Open link) {
        return link.name().isEmpty() ? null : new Link.Missing(link.name(), "#" + link.parent() + " was not delivered");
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
                .editor()
                .rewrite(follower, content.at(url, content.headers()).with(chain.into(content.options())));
        Set<Long> open = Set.copyOf(chain.parents());
        for (Link link : before.links()) {
            if (link instanceof Link.Open over && !open.contains(over.parent())) {
                sql.update("DELETE FROM link WHERE parent = ? AND follower = ?", over.parent(), follower.id());
                parents.noteFormer(follower.id(), over);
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
            follower = transaction.editor().replaceBody(follower, body, follower.json());
        }
        return transaction
                .editor()
                .rewrite(follower, filled.withBody(follower.content().body()));
    }

    private void park(Operation follower, Reason reason, String why) {
        if (follower.state() == State.PENDING || follower.delivery().parkedReason() == Reason.ORPHANED) {
            transaction.writer().park(follower, reason, why);
        }
    }

    /**
     * What takes the place of an open link. The link stays until its parent is delivered and its value has room. Null
     * if the parent is delivered, and the link asks for no value.
     */
    private @Nullable Link answer(Link.Open link, boolean inTurn) {
        if (parents.fate(link.parent()) != Parents.Fate.DELIVERED) {
            return link;
        }
        if (link.name().isEmpty()) {
            return null;
        }
        Link value = answers.computeIfAbsent(link, any -> new Binding(link).from(parents.reply(link.parent())));
        boolean withheld = !inTurn && new Rationing(transaction).withholds(value, link.parent());
        return withheld ? link : value;
    }
}
