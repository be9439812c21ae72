package outbox.budget;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.config.Budget;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.config.Upload;
import outbox.model.Operation;
import outbox.request.Content;
import outbox.store.tables.Transaction;
import outbox.util.Limits;

/** What the budgets of one kind, and of the store, still allow it. */
public final class Allowance {
    /** For the request line, the headers that the transport adds, and the head of the reply. */
    private static final int OVERHEAD = 500;

    /** One budget, and what is used of it. {@code kind} is empty for the store's budget. */
    public record Account(String kind, Budget budget, Spending spending) {
        long left() {
            return budget.bytes() - spending.used();
        }

        String describe() {
            return (kind.equals(Spendings.STORE) ? "the store's" : "its") + " budget of " + budget.text();
        }
    }

    private final Transaction transaction;
    private final KindConfig config;
    private final List<Account> accounts = new ArrayList<>(0);

    private Allowance(Transaction transaction, KindConfig config) {
        this.transaction = transaction;
        this.config = config;
    }

    public static Allowance of(Transaction transaction, StoreConfig store, String kind, Instant now) {
        KindConfig config = store.of(kind);
        Allowance allowance = new Allowance(transaction, config);
        allowance.open(kind, config.budget(), now);
        // A command may never touch the link, so only its kind's own budget counts it.
        if (config.endpoint().exec().isEmpty()) {
            allowance.open(Spendings.STORE, store.budget(), now);
        }
        return allowance;
    }

    public List<Account> accounts() {
        return accounts;
    }

    boolean isLimited() {
        return !accounts.isEmpty();
    }

    /** The largest body that fits now, in a request like this one. */
    long room(Content like) {
        long room = Long.MAX_VALUE;
        for (Account account : accounts) {
            room = Math.min(room, account.left() - overhead(like));
        }
        return room;
    }

    /**
     * The largest body that can ever go; the operation of a larger one parks. An upload in pieces has no such limit.
     */
    long whole() {
        if (config.endpoint().upload() != null) {
            return Long.MAX_VALUE;
        }
        return accounts.stream()
                .mapToLong(account -> account.budget.bytes())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** About what the operation's next attempt will move. */
    long cost(Operation next) {
        Content content = next.content();
        long bytes = next.batch() == null
                ? content.bodyOrEmpty().length()
                : transaction.members().bytes(next);
        Upload upload = config.endpoint().upload();
        if (upload != null && upload.takes(content)) {
            bytes = Math.min(
                    upload.piece(bytes, room(content)),
                    bytes - transaction.checkpoints().of(next.id()).done());
        } else if (fitsOnlyCompressed(next)) {
            bytes = new GzipLengths(transaction).of(next);
        }
        return Math.max(0, bytes) + overhead(content);
    }

    private boolean fitsOnlyCompressed(Operation next) {
        long bytes = next.content().bodyOrEmpty().length();
        return config.gzip() && next.batch() == null && bytes > room(next.content()) && bytes <= Limits.LINE_BYTES;
    }

    /** The budget that is too small for this cost at any time. */
    Optional<Account> exceededBy(long cost) {
        return accounts.stream()
                .filter(account -> cost > account.budget.bytes())
                .findFirst();
    }

    /** The budget that this cost must wait for longest. Empty if it fits now, or never will. */
    Optional<Account> lacking(long cost) {
        if (exceededBy(cost).isPresent()) {
            return Optional.empty();
        }
        return accounts.stream()
                .filter(account -> cost > account.left())
                .max(Comparator.comparing(account -> account.spending.renewsAt(account.budget)));
    }

    /** Negative for a refund. */
    void charge(long bytes) {
        accounts.forEach(account -> new Spendings(transaction.sql).set(account.kind, account.spending.plus(bytes)));
    }

    private static long overhead(Content content) {
        return (long) OVERHEAD
                + content.url().length()
                + content.headers().text().length();
    }

    private void open(String kind, @Nullable Budget budget, Instant now) {
        if (budget != null) {
            accounts.add(new Account(
                    kind, budget, new Spendings(transaction.sql).of(kind).at(budget, now)));
        }
    }
}
