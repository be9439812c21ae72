package outbox.store;

import outbox.body.Body;
import outbox.store.sqlite.Sql;

/** The store as one transaction sees it. Nothing got from here may be used after it ends, except a {@link Body}. */
public final class Transaction {
    final Store store;
    final Sql sql;

    /** The disk is full, so only what must be kept is. */
    final boolean tight;

    private final long opening;
    private final Kinds kinds;
    private final Lanes lanes;
    private final Destinations destinations;

    Transaction(Store store, Sql sql, long opening, boolean tight) {
        this.store = store;
        this.sql = sql;
        this.opening = opening;
        this.tight = tight;
        kinds = new Kinds(sql);
        lanes = new Lanes(sql);
        destinations = new Destinations(sql);
    }

    public Operations operations() {
        return new Operations(this);
    }

    public Transitions transitions() {
        return new Transitions(this);
    }

    public Arrivals arrivals() {
        return new Arrivals(this);
    }

    public Repairs repairs() {
        return new Repairs(this);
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

    public StoreMeta switches() {
        return new StoreMeta(sql);
    }

    public Space space() {
        return new Space(this);
    }

    /** Differs from its last value once another connection has committed, or the file has been replaced. */
    public long foreignVersion() {
        return (opening << 32) + sql.number("PRAGMA data_version");
    }

    Chunks chunks() {
        return new Chunks(this);
    }
}
