package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import outbox.admin.Exporter;
import outbox.admin.Importer;
import outbox.config.StoreConfig;
import outbox.intake.Intake;
import outbox.model.DeliveryState;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.Store;

/** Carries a queue to another machine by export and import, which must change nothing. */
final class Relocation {
    private Relocation() {}

    /** Imports twice, as a person who is not sure of the first time would. */
    static void carry(World world, Store from, Store to) throws IOException {
        ByteArrayOutputStream export = new ByteArrayOutputStream();
        new Exporter(from, () -> StoreConfig.DEFAULT, export).write(Filter.of(Filter.UNFINISHED), () -> true);
        byte[] lines = world.fault().export(export.toString(UTF_8)).getBytes(UTF_8);
        Importer importer = new Importer(new Intake(to, world.clock(), world.random()), StoreConfig.DEFAULT, false);
        for (int round = 0; round < 2; round++) {
            importer.read(new ByteArrayInputStream(lines));
        }
        List<Operation> before = People.stored(from);
        List<Operation> after = People.stored(to);
        Ledger.check(
                importer.report().added() == before.size() && after.size() == before.size(),
                "an import did not add each operation once");
        for (int i = 0; i < before.size(); i++) {
            compare(before.get(i), after.get(i), before);
        }
    }

    private static void compare(Operation before, Operation after, List<Operation> all) {
        Map<String, Object> expected = request(before);
        Map<String, Object> found = request(after);
        // An attempt in flight goes as unanswered, which may supersede the writes that it has passed.
        boolean laneInFlight = all.stream()
                .anyMatch(other ->
                        other.state() == State.IN_FLIGHT && other.lane().equals(before.lane()));
        if (!laneInFlight) {
            expected.putAll(progress(before));
            found.putAll(progress(after));
        }
        expected.forEach((field, value) -> Ledger.check(
                Objects.equals(value, found.get(field)),
                "export and import changed the " + field + " of #" + before.id() + " from " + value + " to "
                        + found.get(field)));
        Ledger.check(
                before.state() != State.IN_FLIGHT || after.delivery().unanswered(),
                "export and import changed an attempt in flight into none");
    }

    private static Map<String, Object> request(Operation operation) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("key", operation.key());
        fields.put("key that is sent", operation.sentKey());
        fields.put("lane", operation.lane());
        fields.put("role", operation.role());
        fields.put("method", operation.content().method());
        fields.put("URL", operation.content().url());
        fields.put("headers", Set.copyOf(operation.content().headers().list()));
        fields.put("body", new String(operation.content().bodyOrEmpty().bytes(), UTF_8));
        fields.put("wait for a parent", operation.awaits());
        fields.put("time of enqueue", operation.enqueuedAt());
        fields.put("expiry", operation.expiry());
        return fields;
    }

    private static Map<String, Object> progress(Operation operation) {
        DeliveryState delivery = operation.delivery();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("state", operation.state());
        fields.put("reason for parking", delivery.parkedReason());
        fields.put("mark as superseded", delivery.superseded());
        fields.put("attempts", delivery.attempts());
        fields.put("failures", delivery.failures().count());
        fields.put("time of the last attempt", delivery.lastAttemptAt());
        fields.put("last status", delivery.lastStatus());
        fields.put("history", delivery.last().history());
        if (delivery.parkedReason() != Reason.ORPHANED) {
            // An orphan's error names its parent by an id, which differs from store to store.
            fields.put("last error", delivery.lastError());
        }
        fields.put("risk", delivery.risk());
        return fields;
    }
}
