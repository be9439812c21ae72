package outbox.admin;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.budget.Allowance;
import outbox.config.StoreConfig;
import outbox.model.KindCounts;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.runner.Blocker;
import outbox.runner.Survey;
import outbox.store.Store;
import outbox.store.files.UnclaimedBodies;
import outbox.store.tables.Transaction;

/** The state of a store at one moment. Taking it costs the same however long the backlog is. */
public record Snapshot(
        List<Kind> kinds,
        List<Blocker> blockers,
        Map<String, Boolean> pauses,
        boolean runner,
        boolean full,
        boolean nearlyFull,
        long size,
        List<String> damagedFiles,
        List<String> unclaimedBodies,
        @Nullable String device,
        List<Allowance.Account> budgets) {
    /**
     * One kind's figures, or the sum of all.
     *
     * @param oldest how long its oldest waiting operation has waited; null if none waits
     */
    public record Kind(
            String name,
            KindCounts counts,
            long inFlight,
            @Nullable Duration oldest,
            @Nullable Instant lastDeliveryAt,
            long sentBytes) {
        public long count(State state) {
            return switch (state) {
                case PENDING -> counts.waiting() - inFlight;
                case IN_FLIGHT -> inFlight;
                case PARKED -> counts.parked();
                case DELIVERED -> counts.delivered();
            };
        }
    }

    public static Snapshot take(Store store, StoreConfig config, Instant now) {
        boolean runner = store.hasRunner();
        boolean exists = store.exists();
        return store.read(transaction -> new Snapshot(
                kinds(transaction, now),
                new Survey(transaction, config, now).blockers(runner),
                transaction.meta().pauses().kinds(),
                runner,
                exists && transaction.space().isFull(config.maxSize()),
                exists && transaction.space().isNearlyFull(config.maxSize()),
                store.databaseSize() + transaction.space().fileBytes(),
                store.damagedFiles(),
                UnclaimedBodies.present(store.folder()),
                exists ? transaction.meta().device() : transaction.meta().deviceName(),
                transaction.kinds().names().stream()
                        .flatMap(kind -> Allowance.of(transaction, config, kind, now).accounts().stream())
                        .distinct()
                        .toList()));
    }

    public Kind total() {
        Kind total = new Kind("", KindCounts.NONE, 0, null, null, 0);
        for (Kind kind : kinds) {
            boolean older = kind.oldest != null && (total.oldest == null || kind.oldest.compareTo(total.oldest) > 0);
            total = new Kind(
                    "",
                    total.counts.plus(kind.counts),
                    total.inFlight + kind.inFlight,
                    older ? kind.oldest : total.oldest,
                    null,
                    total.sentBytes + kind.sentBytes);
        }
        return total;
    }

    private static List<Kind> kinds(Transaction transaction, Instant now) {
        Map<String, Long> inFlight = new HashMap<>();
        for (LaneState lane : transaction.lanes().claimed()) {
            Operation claimed = transaction
                    .operations()
                    .require(requireNonNull(lane.lease()).unitId(), State.IN_FLIGHT);
            inFlight.merge(lane.lane().kind(), (long) claimed.unitSize(), Long::sum);
        }
        List<Kind> kinds = new ArrayList<>();
        for (String name : transaction.kinds().names()) {
            Duration oldest = transaction
                    .operations()
                    .oldestWaiting(name)
                    .map(since -> since.isAfter(now) ? Duration.ZERO : Duration.between(since, now))
                    .orElse(null);
            kinds.add(new Kind(
                    name,
                    transaction.kinds().counts(name),
                    inFlight.getOrDefault(name, 0L),
                    oldest,
                    transaction.kinds().lastDeliveryAt(name),
                    transaction.kinds().sentBytes(name)));
        }
        return kinds;
    }
}
