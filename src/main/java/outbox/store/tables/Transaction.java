package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import outbox.body.Body;
import outbox.budget.GzipLengths;
import outbox.budget.Spendings;
import outbox.chain.Chains;
import outbox.model.Event;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** The store as one transaction sees it. Nothing got from here may be used after it ends, except a {@link Body}. */
public final class Transaction {
    public final Sql sql;
    final Folder folder;
    final BodyFiles bodyFiles;

    /** The disk is full, so only what must be kept is. */
    final boolean tight;

    private final List<Event> events = new ArrayList<>();
    private final Kinds kinds;
    private final Lanes lanes;
    private final Destinations destinations;
    private final StoreMeta meta;
    private final Chains chains;
    private final Checkpoints checkpoints;
    private int eventsTaken;

    public Transaction(Sql sql, Folder folder, boolean tight) {
        this.sql = sql;
        this.folder = folder;
        this.tight = tight;
        bodyFiles = new BodyFiles(folder);
        kinds = new Kinds(sql);
        lanes = new Lanes(sql, kinds);
        destinations = new Destinations(sql);
        meta = new StoreMeta(sql);
        chains = new Chains(this);
        checkpoints = new Checkpoints(this);
    }

    /** Commits what {@code work} does, or else undoes it. */
    public <T> T run(boolean writes, Function<Transaction, T> work) {
        sql.update(writes ? "BEGIN IMMEDIATE" : "BEGIN");
        try (bodyFiles) {
            T result = work.apply(this);
            checkpoints.flush();
            lanes.flush();
            kinds.flush();
            bodyFiles.beforeCommit();
            sql.update("COMMIT");
            bodyFiles.committed();
            return result;
        } catch (RuntimeException | Error e) {
            try {
                sql.script("ROLLBACK");
            } catch (SqlError alreadyUndone) {
                e.addSuppressed(alreadyUndone);
            }
            throw e;
        }
    }

    /** Grows with each row that is changed. */
    public long changes() {
        return sql.number("SELECT total_changes()");
    }

    public boolean isTight() {
        return tight;
    }

    /** What it has done so far. None of it may be reported before the commit. */
    public List<Event> events() {
        return events;
    }

    /** The events since the last call, so that each causes at most one notice. */
    public List<Event> takeNewEvents() {
        List<Event> taken = List.copyOf(events.subList(eventsTaken, events.size()));
        eventsTaken = events.size();
        return taken;
    }

    public Operations operations() {
        return new Operations(this);
    }

    public Writer writer() {
        return new Writer(this);
    }

    public Chains chains() {
        return chains;
    }

    public Checkpoints checkpoints() {
        return checkpoints;
    }

    public GzipLengths gzipLengths() {
        return new GzipLengths(sql);
    }

    public Overwrites overwrites() {
        return new Overwrites(this);
    }

    public Retention retention() {
        return new Retention(this);
    }

    public Members members() {
        return new Members(this);
    }

    public Lanes lanes() {
        return lanes;
    }

    public Destinations destinations() {
        return destinations;
    }

    public Spendings spendings() {
        return new Spendings(sql);
    }

    public Waits waits() {
        return new Waits(this);
    }

    public Kinds kinds() {
        return kinds;
    }

    public Receipts receipts() {
        return new Receipts(this);
    }

    public KnownKeys knownKeys() {
        return new KnownKeys(this);
    }

    public StoreMeta meta() {
        return meta;
    }

    public Space space() {
        return new Space(this);
    }
}
