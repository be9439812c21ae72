package outbox.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.chain.Parents;
import outbox.config.StoreConfig;
import outbox.intake.NewOperation;
import outbox.model.Filter;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.policy.Transition;
import outbox.store.Store;
import outbox.store.files.OpenBody;
import outbox.store.tables.Transaction;

/** Writes operations as JSON Lines, with all that {@link Importer} needs to carry on where this store left off. */
public final class Exporter {
    /** Its body stays readable, whatever a runner or an operator does while a slow reader holds the export up. */
    private record Entry(
            Operation operation,
            @Nullable String contentHash,
            Map<Long, NewOperation.Parent> parents,
            @Nullable Body body,
            Body reply) {}

    private final Store store;
    private final Supplier<StoreConfig> configs;
    private final OutputStream out;
    private final ObjectMapper mapper = new ObjectMapper(Json.FACTORY.rebuild().build())
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET, JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
            .registerModule(new SimpleModule().addSerializer(Body.class, new JsonSerializer<>() {
                @Override
                public void serialize(Body body, JsonGenerator json, SerializerProvider unused) throws IOException {
                    json.writeBinary(body.open(), -1);
                }
            }));

    public Exporter(Store store, Supplier<StoreConfig> configs, OutputStream out) {
        this.store = store;
        this.configs = configs;
        this.out = out;
    }

    /** Stops early once {@code wanted} says so. No transaction is open while it writes. */
    public void write(Filter filter, BooleanSupplier wanted) {
        Selection.of(filter).eachPage(store, false, (transaction, page) -> entries(transaction, page), page -> {
            for (Entry entry : page) {
                boolean gone = entry.body == null && entry.operation.content().body() != null;
                // Either the file is lost, or a commit let go of it just as the page was read.
                (gone ? store.read(transaction -> again(transaction, entry)) : List.of(entry)).forEach(this::write);
            }
            return wanted.getAsBoolean();
        });
    }

    private List<Entry> again(Transaction transaction, Entry entry) {
        return entries(
                transaction,
                transaction.operations().find(entry.operation.id()).stream().toList());
    }

    private List<Entry> entries(Transaction transaction, List<Operation> page) {
        return page.stream()
                .filter(operation -> operation.state() != State.DELIVERED)
                .map(operation -> new Entry(
                        asIfUnanswered(transaction, operation),
                        transaction.knownKeys().contentHash(operation).orElse(null),
                        parents(transaction, operation),
                        OpenBody.of(operation.content().body()),
                        reply(transaction, operation)))
                .toList();
    }

    /** The new store never hears how an attempt in flight ends, so a write that it has passed must not follow it. */
    private Operation asIfUnanswered(Transaction transaction, Operation operation) {
        LaneState.Lease lease = transaction.lanes().of(operation.lane()).lease();
        if (operation.state() != State.PENDING || lease == null || lease.unitId() <= operation.id()) {
            return operation;
        }
        Operation later = transaction.operations().require(lease.unitId(), State.IN_FLIGHT);
        boolean passed = transaction.overwrites().undoing(later, Transition.ABANDONED).stream()
                .anyMatch(older -> older.unitId() == operation.unitId());
        return passed && configs.get().of(later.lane().kind()).overwrites(later.content())
                ? operation.with(State.PARKED, operation.delivery().overwritten(later.id()))
                : operation;
    }

    /** A batch's reply goes once, with its first member. */
    private static Body reply(Transaction transaction, Operation operation) {
        return operation.id() == operation.unitId()
                ? Body.of(transaction.operations().reply(operation))
                : Body.EMPTY;
    }

    /** Ids differ from store to store, so they go with their keys. */
    private static Map<Long, NewOperation.Parent> parents(Transaction transaction, Operation follower) {
        Map<Long, NewOperation.Parent> parents = new TreeMap<>();
        for (long id : follower.awaits() ? new Parents(transaction).of(follower.id()) : List.<Long>of()) {
            transaction
                    .operations()
                    .find(id)
                    .ifPresent(parent -> parents.put(
                            id, new NewOperation.Parent(parent.lane().kind(), parent.key())));
        }
        return parents;
    }

    /** A damaged one goes along, parked, for a person to mend. */
    private void write(Entry entry) {
        Operation operation = entry.operation;
        String damage = operation.damage(
                requireNonNullElse(entry.body, operation.content().bodyOrEmpty()));
        Operation shown = damage == null
                ? operation
                : operation.with(operation.state(), operation.delivery().parked(Reason.INVALID, damage));
        try (OpenBody file = entry.body instanceof OpenBody open ? open : null;
                JsonGenerator json = mapper.createGenerator(out)) {
            // Keeps C1 controls off a terminal.
            json.setHighestNonEscapedChar('~');
            mapper.writeValue(
                    json,
                    ExportLine.of(
                            shown,
                            entry.contentHash,
                            entry.parents,
                            file != null ? file : entry.body,
                            entry.reply,
                            damage != null));
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
