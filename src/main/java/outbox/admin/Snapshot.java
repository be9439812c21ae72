package outbox.admin;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.State;
import outbox.runner.Blocker;
import outbox.store.Kinds;
import outbox.store.Store;

/** The state of a store at one moment. Taking it costs the same however long the backlog is. */
public record Snapshot(
        Instant at,
        List<Kind> kinds,
        List<Blocker> outlooks,
        Map<String, Boolean> pauses,
        boolean runner,
        boolean full,
        long size,
        List<String> damagedFiles) {
    /** A kind's counts, and how long its oldest waiting operation has waited, if one waits. */
    public record Kind(Kinds.Tally tally, @Nullable Duration oldest) {}

    public static Snapshot take(Store store, StoreConfig config, Instant now) {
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
                    Blocker.all(transaction, config, now, runner),
                    transaction.switches().pauses().kinds(),
                    runner,
                    exists && transaction.space().isFull(config.maxSize()),
                    store.size(),
                    store.damagedFiles());
        });
    }

    public long count(State state) {
        return sum(tally -> tally.count(state));
    }

    public long dropped() {
        return sum(Kinds.Tally::dropped);
    }

    public @Nullable Duration oldest() {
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
