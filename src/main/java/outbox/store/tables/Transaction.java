package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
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
    final PlainRows plainRows;

    /** The disk is full, so only what must be kept is. */
    final boolean tight;

    private final List<Event> events = new ArrayList<>();
    private final Kinds kinds;
    private final Lanes lanes;
    private final Destinations destinations;
    private final StoreMeta meta;
    private final ChangeLog changeLog;
    private final Feature.Factory factory;
    private @Nullable Features features;
    private boolean writes;

    public Transaction(Sql sql, Folder folder, boolean tight, Feature.Factory factory) {
        this.sql = sql;
        this.folder = folder;
        this.tight = tight;
        this.factory = factory;
        bodyFiles = new BodyFiles(folder);
        plainRows = new PlainRows(sql);
        kinds = new Kinds(sql);
        lanes = new Lanes(sql, kinds);
        destinations = new Destinations(sql);
        meta = new StoreMeta(sql);
        changeLog = new ChangeLog(sql, lanes);
    }

    public <T> T read(Function<Transaction, T> work) {
        return run("BEGIN", work);
    }

    /** Commits what {@code work} does and what the features make of that, or else undoes it all. */
    public <T> T write(BooleanSupplier runnerLives, Function<Transaction, T> work) {
        writes = true;
        return run("BEGIN IMMEDIATE", transaction -> {
            T result = work.apply(this);
            features().react();
            changeLog.write(runnerLives);
            lanes.flush();
            kinds.flush();
            bodyFiles.beforeCommit();
            return result;
        });
    }

    private <T> T run(String begin, Function<Transaction, T> work) {
        sql.update(begin);
        try (bodyFiles) {
            T result = work.apply(this);
            sql.update("COMMIT");
            bodyFiles.committed();
            return result;
        } catch (RuntimeException | Error e) {
            try {
                sql.rollBack();
            } catch (SqlError alreadyUndone) {
                e.addSuppressed(alreadyUndone);
            }
            throw e;
        }
    }

    public boolean mayWrite() {
        return writes;
    }

    /** Grows with each row that is changed. */
    public long changes() {
        return sql.number("SELECT total_changes()");
    }

    /** Whether the disk or {@code max_size} leaves room only for what must be recorded. */
    public boolean isShortOfRoom() {
        return tight || features().isShortOfRoom();
    }

    public boolean isTight() {
        return tight;
    }

    /** What it has done so far. None of it may be reported before the commit. */
    public List<Event> events() {
        return events;
    }

    public Features features() {
        if (features == null) {
            features = new Features(factory.in(this), events);
        }
        return features;
    }

    public ChangeLog changeLog() {
        return changeLog;
    }

    public Operations operations() {
        return new Operations(this);
    }

    public Editor editor() {
        return new Editor(this);
    }

    public Writer writer() {
        return new Writer(this);
    }

    public Checkpoints checkpoints() {
        return new Checkpoints(this);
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
