package outbox.cli.report;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import outbox.admin.Snapshot;
import outbox.cli.session.Exit;
import outbox.cli.terminal.Terminal;
import outbox.model.State;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;

/** A snapshot, as Nagios and Prometheus read it. */
public final class Monitoring {
    static final int WARNING = 1;
    public static final int CRITICAL = 2;
    public static final int UNKNOWN = 3;

    public record Check(int code, String line) {}

    private Monitoring() {}

    /** {@code concerns} are reasons for a warning that the snapshot does not show. */
    public static Check check(Snapshot snapshot, List<String> concerns, Duration maxAge, @Nullable Failure badConfig) {
        Duration oldest = requireNonNullElse(snapshot.total().oldest(), Duration.ZERO);
        long parked = snapshot.total().count(State.PARKED);
        long waiting = snapshot.total().count(State.PENDING) + snapshot.total().count(State.IN_FLIGHT);
        String counts =
                waiting + " waiting" + (waiting > 0 ? " for up to " + Durations.format(oldest) : "") + ", " + parked
                        + " parked" + " | waiting=" + waiting + " parked=" + parked + " oldest=" + oldest.toSeconds()
                        + "s size=" + snapshot.size() + "B";
        if (!snapshot.damagedFiles().isEmpty()) {
            return new Check(
                    CRITICAL,
                    "CRITICAL: the store was damaged, see "
                            + snapshot.damagedFiles().get(0) + "; " + counts);
        }
        if (badConfig != null) {
            return new Check(UNKNOWN, "UNKNOWN: " + badConfig.sentence().replace('|', '/') + "; " + counts);
        }
        if (snapshot.full()) {
            return new Check(CRITICAL, "CRITICAL: the store is full; " + counts);
        }
        if (snapshot.nearlyFull()) {
            return new Check(WARNING, "WARNING: the store is nine tenths full; " + counts);
        }
        if (!concerns.isEmpty()) {
            return new Check(WARNING, "WARNING: " + concerns.get(0).replace('|', '/') + "; " + counts);
        }
        return parked > 0 || oldest.compareTo(maxAge) > 0
                ? new Check(WARNING, "WARNING: " + counts)
                : new Check(Exit.OK, "OK: " + counts);
    }

    public static String prometheus(Snapshot snapshot) {
        StringBuilder text =
                new StringBuilder(heading("operations", "gauge", "Operations that are not delivered yet."));
        for (Snapshot.Kind kind : snapshot.kinds()) {
            for (State state : List.of(State.PENDING, State.IN_FLIGHT, State.PARKED)) {
                text.append("outbox_operations{" + label(kind) + ",state=\"" + Labels.of(state) + "\"} "
                        + kind.count(state) + "\n");
            }
        }
        return text
                + byKind(
                        snapshot,
                        "delivered_total",
                        "counter",
                        "Operations delivered.",
                        kind -> kind.count(State.DELIVERED))
                + byKind(
                        snapshot,
                        "dropped_total",
                        "counter",
                        "Operations removed by drop-oldest, and notices and reports that did not fit.",
                        kind -> kind.counts().dropped())
                + byKind(
                        snapshot,
                        "sent_bytes_total",
                        "counter",
                        "Bytes on the wire, in both directions.",
                        Snapshot.Kind::sentBytes)
                + byKind(
                        snapshot,
                        "oldest_pending_seconds",
                        "gauge",
                        "Age of the oldest waiting operation; 0 if none waits.",
                        kind -> requireNonNullElse(kind.oldest(), Duration.ZERO).toSeconds())
                + byKind(
                        snapshot,
                        "last_delivery_timestamp_seconds",
                        "gauge",
                        "Time of the last delivery; 0 if there was none.",
                        kind -> requireNonNullElse(kind.lastDeliveryAt(), Instant.EPOCH)
                                .getEpochSecond())
                + single("store_size_bytes", "Size of the database, its WAL and the large bodies.", snapshot.size())
                + single("store_full", "1 if the store or its disk is full.", snapshot.full() ? 1 : 0)
                + single(
                        "store_damaged",
                        "1 while a damaged file is kept in the store.",
                        snapshot.damagedFiles().isEmpty() ? 0 : 1)
                + single("runner_up", "1 while a runner has the store.", snapshot.runner() ? 1 : 0);
    }

    private static String byKind(
            Snapshot snapshot, String name, String type, String help, ToLongFunction<Snapshot.Kind> value) {
        StringBuilder text = new StringBuilder(heading(name, type, help));
        for (Snapshot.Kind kind : snapshot.kinds()) {
            text.append("outbox_" + name + "{" + label(kind) + "} " + value.applyAsLong(kind) + "\n");
        }
        return text.toString();
    }

    private static String single(String name, String help, long value) {
        return heading(name, "gauge", help) + "outbox_" + name + " " + value + "\n";
    }

    private static String heading(String name, String type, String help) {
        return "# HELP outbox_" + name + " " + help + "\n# TYPE outbox_" + name + " " + type + "\n";
    }

    private static String label(Snapshot.Kind kind) {
        return "kind=\"" + Terminal.escape(kind.name()).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
