package outbox.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.log.Log;
import outbox.model.Event;
import outbox.model.Removal;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;

/**
 * Checks each commit of every story: the log stays bounded, and counts each parking and drop unless the store is short
 * of room. One part of it comes before all the features, and one after.
 */
final class LogLedger {
    private static final String LOSSES = "SELECT sum(count) FROM log WHERE topic IN ('parked', 'dropped')";

    private final Transaction transaction;
    private final Supplier<StoreConfig> config;
    private long losses;
    private long countedBefore;
    private boolean mayGiveWay;

    LogLedger(Transaction transaction, Supplier<StoreConfig> config) {
        this.transaction = transaction;
        this.config = config;
    }

    List<Feature> around(List<Feature> features) {
        List<Feature> all = new ArrayList<>(features);
        all.add(0, reacting(this::before));
        all.add(reacting(events -> after()));
        return all;
    }

    private void before(List<Event> events) {
        losses = events.stream().mapToLong(LogLedger::lossesIn).sum();
        if (losses > 0) {
            countedBefore = transaction.sql.number(LOSSES);
            mayGiveWay = transaction.isTight()
                    || transaction.space().used() > config.get().maxSize() * 8 / 10;
        }
    }

    private void after() {
        if (losses == 0) {
            return;
        }
        long entries = transaction.sql.number("SELECT count(*) FROM log");
        Ledger.check(entries <= Log.MOST_ENTRIES, "the log outgrew its bound, to " + entries + " entries");
        long counted = transaction.sql.number(LOSSES) - countedBefore;
        boolean madeWay = counted < losses && entries > 0 && (mayGiveWay || entries == Log.MOST_ENTRIES);
        Ledger.check(
                counted == losses || madeWay, "the log counted " + counted + " of " + losses + " parkings and drops");
    }

    private static long lossesIn(Event event) {
        if (event instanceof Event.Parked parked) {
            return parked.count();
        }
        if (event instanceof Event.Removed removed && removed.removal() == Removal.DROPPED) {
            return removed.count();
        }
        return event instanceof Event.NoticeDropped ? 1 : 0;
    }

    private static Feature reacting(Consumer<List<Event>> reaction) {
        return new Feature() {
            @Override
            public void react(List<Event> events) {
                reaction.accept(events);
            }
        };
    }
}
