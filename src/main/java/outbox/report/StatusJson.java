package outbox.report;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import outbox.admin.ParkedGroups;
import outbox.admin.Snapshot;
import outbox.body.JsonObject;
import outbox.config.StoreConfig;
import outbox.config.When;
import outbox.config.toml.ConfigFile;
import outbox.log.Attendance;
import outbox.log.Entry;
import outbox.log.Log;
import outbox.model.Filter;
import outbox.model.State;
import outbox.policy.Eligibility;
import outbox.runner.Blocker;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.util.Clock;
import outbox.util.Labels;

/** What {@code status --json} prints, and what a report holds. */
public record StatusJson(Store store, Clock clock, String version) {
    /** Nothing mends a gap, so it is shown for as long as someone who looks in now and then needs to see it. */
    public static final Duration GAPS_SHOWN_FOR = Duration.ofDays(7);

    public JsonObject of(Snapshot snapshot) {
        return of(snapshot, Blocker::detail);
    }

    /** A report leaves the machine, so it omits the arguments of a {@code when}, which may hold a secret. */
    JsonObject forReport(Snapshot snapshot, StoreConfig config) {
        return of(snapshot, blocker -> {
            if (blocker.cause() != Eligibility.Cause.WHEN) {
                return blocker.detail();
            }
            When when = When.of(config.of(blocker.destination().kind()));
            return when == null ? "" : "`" + when.command().get(0) + "`";
        });
    }

    private JsonObject of(Snapshot snapshot, Function<Blocker, String> detailOf) {
        Log log = new Log(store, clock);
        Folder folder = store.folder();
        ConfigFile config = new ConfigFile(folder.resolve(Folder.CONFIG));
        JsonObject kinds = new JsonObject();
        for (Snapshot.Kind kind : snapshot.kinds()) {
            kinds.put(kind.name(), counts(kind).put("last_delivery_at", kind.lastDeliveryAt()));
        }
        List<JsonObject> waits = new ArrayList<>();
        for (Blocker blocker : snapshot.blockers()) {
            String origin = blocker.destination().origin();
            String detail = detailOf.apply(blocker);
            waits.add(new JsonObject()
                    .put("kind", blocker.destination().kind())
                    .put("origin", origin.isEmpty() ? null : origin)
                    .put("cause", blocker.cause())
                    .put("detail", detail.isEmpty() ? null : detail)
                    .put("since", blocker.since())
                    .put("until", blocker.until()));
        }
        List<JsonObject> faults = new ArrayList<>();
        for (Entry fault : log.faults()) {
            faults.add(new JsonObject()
                    .put("kind", fault.kind().isEmpty() ? null : fault.kind())
                    .put("detail", fault.detail())
                    .put("since", fault.lastAt()));
        }
        List<JsonObject> gaps = new ArrayList<>();
        for (Entry gap : log.gapsWithin(GAPS_SHOWN_FOR)) {
            gaps.add(new JsonObject()
                    .put("kind", gap.kind())
                    .put("detail", gap.detail())
                    .put("count", gap.count())
                    .put("at", gap.lastAt()));
        }
        List<JsonObject> errors = new ArrayList<>();
        for (ParkedGroups.Group group : ParkedGroups.of(store, Filter.of(Set.of(State.PARKED)))) {
            errors.add(new JsonObject()
                    .put("count", group.count())
                    .put("reason", group.reason())
                    .put("status", group.status())
                    .put("error", group.error())
                    .put("id", group.id()));
        }
        return counts(snapshot.total())
                .put("kinds", kinds)
                .put("waits", waits)
                .put("faults", faults)
                .put("gaps", gaps)
                .put("errors", errors)
                .put(
                        "budgets",
                        snapshot.budgets().stream()
                                .map(account -> new JsonObject()
                                        .put("kind", account.kind().isEmpty() ? null : account.kind())
                                        .put("bytes", account.budget().bytes())
                                        .put("used_bytes", account.spending().used())
                                        .put("renews_at", account.spending().renewsAt(account.budget())))
                                .toList())
                .put("version", version)
                .put("device", snapshot.device())
                .put("runner", snapshot.runner())
                .put("last_run_at", new Attendance(store, clock).lastRunAt())
                .put("paused", snapshot.pauses().containsKey(""))
                .put("store", folder.path().toString())
                .put("store_bytes", snapshot.size())
                .put("full", snapshot.full())
                .put("damaged", !snapshot.damagedFiles().isEmpty())
                .put("unclaimed_bodies", snapshot.unclaimedBodies().size())
                .put("config", config.exists() ? config.path().toString() : null);
    }

    private static JsonObject counts(Snapshot.Kind kind) {
        Duration oldest = kind.oldest();
        JsonObject json = new JsonObject();
        for (State state : State.values()) {
            json.put(Labels.of(state), kind.count(state));
        }
        return json.put("dropped", kind.counts().dropped())
                .put("sent_bytes", kind.sentBytes())
                .put("oldest_pending_seconds", oldest == null ? null : oldest.toSeconds());
    }
}
