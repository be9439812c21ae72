package outbox.admin;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.Store;
import outbox.store.tables.Transaction;

/** Writes operations as JSON Lines, with all that {@link Importer} needs to carry on where this store left off. */
public final class Exporter {
    /** A body that is open already, and so stays readable if a runner delivers it meanwhile. */
    private record Opened(InputStream open, long length) implements Body {}

    private final Store store;
    private final OutputStream out;
    private final ObjectMapper mapper = new ObjectMapper(Json.FACTORY.rebuild().build())
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET, JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
            .registerModule(new SimpleModule().addSerializer(Body.class, new JsonSerializer<>() {
                @Override
                public void serialize(Body body, JsonGenerator json, SerializerProvider unused) throws IOException {
                    json.writeBinary(body.open(), -1);
                }
            }));

    public Exporter(Store store, OutputStream out) {
        this.store = store;
        this.out = out;
    }

    /** Stops early once {@code wanted} says so. No transaction is open while it writes. */
    public void write(Filter filter, BooleanSupplier wanted) {
        Selection.of(filter).eachPage(store, false, Exporter::withHashes, page -> {
            page.forEach(entry -> write(entry.getKey(), entry.getValue().orElse(null)));
            return wanted.getAsBoolean();
        });
    }

    private static List<Map.Entry<Operation, Optional<String>>> withHashes(
            Transaction transaction, List<Operation> page) {
        return page.stream()
                .filter(operation -> operation.state() != State.DELIVERED)
                .map(operation -> Map.entry(operation, transaction.knownKeys().contentHash(operation)))
                .toList();
    }

    /** A damaged one goes along, parked, for a person to mend. */
    private void write(Operation operation, @Nullable String hash) {
        Body body = operation.content().body();
        try (InputStream in = open(body)) {
            String damage = operation.damage();
            if (damage != null && hasLeft(operation)) {
                return;
            }
            Operation shown = damage == null
                    ? operation
                    : operation.with(operation.state(), operation.delivery().parked(Reason.INVALID, damage));
            try (JsonGenerator json = mapper.createGenerator(out)) {
                // Keeps C1 controls off a terminal.
                json.setHighestNonEscapedChar('~');
                mapper.writeValue(
                        json,
                        ExportLine.of(shown, hash, body == null || in == null ? null : new Opened(in, body.length())));
                json.writeRaw('\n');
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean hasLeft(Operation operation) {
        return store.read(transaction -> transaction.operations().find(operation.id()))
                .filter(now -> now.state() != State.DELIVERED)
                .isEmpty();
    }

    private static @Nullable InputStream open(@Nullable Body body) {
        try {
            return body == null ? null : body.open();
        } catch (UncheckedIOException gone) {
            return null;
        }
    }
}
