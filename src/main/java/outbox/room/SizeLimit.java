package outbox.room;

import java.util.List;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;

/** Holds the store to its {@code max_size} while replies, histories and receipts are recorded. */
public final class SizeLimit implements Feature {
    /** Bounds a commit. One lets go of more than it records, so the store still shrinks. */
    private static final int MOST_STEPS = 4;

    private final Transaction transaction;
    private final Supplier<StoreConfig> config;

    /** As the store was when it was last measured; negative until then. */
    private long used = -1;

    public SizeLimit(Transaction transaction, Supplier<StoreConfig> config) {
        this.transaction = transaction;
        this.config = config;
    }

    /** A twentieth more is allowed, so that a store that is full of operations can still say why they fail. */
    @Override
    public boolean isShortOfRoom() {
        if (used < 0) {
            used = transaction.space().used();
        }
        long maxSize = config.get().maxSize();
        return used - maxSize > allowance(maxSize);
    }

    @Override
    public void react(List<Event> events) {
        if (used < 0 || used <= config.get().maxSize() || events.stream().noneMatch(Event.Answered.class::isInstance)) {
            return;
        }
        long maxSize = config.get().maxSize();
        Extras extras = new Extras(transaction, config.get());
        for (int step = 0; step < MOST_STEPS && used > maxSize && extras.giveWayToRecords(); step++) {
            used = transaction.space().used();
        }
    }

    /** How far records may take the store past its {@code max_size}. */
    static long allowance(long maxSize) {
        return maxSize / 20;
    }
}
