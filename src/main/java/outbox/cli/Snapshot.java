package outbox.cli;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.State;
import outbox.replay.Outlook;
import outbox.store.Kinds;
import outbox.store.Store;

/** The state of a store at one moment. Taking it costs the same however long the backlog is. */
record Snapshot(
        Instant at,
        List<Kind> kinds,
        List<Outlook> outlooks,
        Map<String, Boolean> pauses,
        boolean runner,
        boolean full,
        long size,
        List<String> damagedFiles) {
    /** @param oldest how long its oldest waiting operation has waited; null if none waits */
    record Kind(Kinds.Tally tally, @Nullable Duration oldest) {}

    static Snapshot take(Store store, StoreConfig config, Instant now) {
        boolean runner = store.hasRunner();
        boolean exists = store.exists();
        return store.read(transaction -> {
            List<Kind> kinds = new ArrayList<>();
            for (Kinds.Tally tally : transaction.kinds().all()) {
                Instant oldest = tally.waiting() == 0
                        ? null
                        : transaction.operations().oldestWaiting(tally.name()).orElse(null);
                kinds.add(new Kind(
                        tally,
                        oldest == null ? null : oldest.isAfter(now) ? Duration.ZERO : Duration.between(oldest, now)));
            }
            return new Snapshot(
                    now,
                    kinds,
                    Outlook.all(transaction, config, now, runner),
                    transaction.switches().pauses().kinds(),
                    runner,
                    exists && transaction.space().isFull(config.maxSize()),
                    store.size(),
                    store.damagedFiles());
        });
    }

    long count(State state) {
        return sum(tally -> tally.count(state));
    }

    long dropped() {
        return sum(Kinds.Tally::dropped);
    }

    @Nullable
    Duration oldest() {
        Duration oldest = null;
        for (Kind kind : kinds) {
            if (kind.oldest != null && (oldest == null || kind.oldest.compareTo(oldest) > 0)) {
                oldest = kind.oldest;
            }
        }
        return oldest;
    }

    private long sum(ToLongFunction<Kinds.Tally> figure) {
        long total = 0;
        for (Kind kind : kinds) {
            total += figure.applyAsLong(kind.tally);
        }
        return total;
    }
}
