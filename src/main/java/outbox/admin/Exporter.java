package outbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.Base64Variants;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.model.DeliveryState;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.store.Members;
import outbox.store.Store;
import outbox.store.Transaction;
import outbox.store.Verification;
import outbox.util.Labels;

/** Writes operations as JSON Lines, with all that {@link Importer} needs to carry on where this store left off. */
public final class Exporter {
    private static final int PAGE = 100;
    private static final int TEXT_BYTES = 64 << 10;

    private Exporter() {}

    /** Stops early once {@code wanted} says so. Returns how many it wrote. */
    public static long write(Store store, Filter filter, OutputStream out, BooleanSupplier wanted) {
        long written = 0;
        for (long last = 0; wanted.getAsBoolean(); ) {
            long after = last;
            List<Long> ids = store.read(transaction -> transaction.operations().page(filter, after, PAGE).stream()
                    .map(Operation::id)
                    .toList());
            if (ids.isEmpty()) {
                break;
            }
            for (long id : ids) {
                // A transaction each, so that a runner cannot deliver a body from under us.
                written += store.read(transaction -> transaction
                        .operations()
                        .unfinished(id)
                        .map(operation -> line(transaction, operation, out))
                        .orElse(0));
                last = id;
            }
        }
        return written;
    }

    private static int line(Transaction transaction, Operation operation, OutputStream out) {
        // All reading comes before any writing, because damage to the store makes this run again.
        String hash = transaction.knownKeys().contentHash(operation).orElse(null);
        boolean intact = Members.Member.of(operation).isIntact();
        DeliveryState delivery =
                intact ? operation.delivery() : operation.delivery().parked(Reason.INVALID, Verification.BAD_CHECKSUM);
        Instant unansweredAt = operation.state() == State.IN_FLIGHT && !delivery.unanswered()
                ? delivery.lastAttemptAt()
                : delivery.unansweredAt();
        Content content = operation.content();
        try (JsonGenerator json = Json.FACTORY
                .createGenerator(out)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)) {
            // Keeps C1 controls off a terminal.
            json.setHighestNonEscapedChar('~');
            json.writeStartObject();
            json.writeNumberField("id", operation.id());
            json.writeStringField("key", operation.key());
            json.writeStringField("kind", operation.lane().kind());
            json.writeStringField(
                    "group",
                    operation.lane().group().isEmpty() ? null : operation.lane().group());
            json.writeStringField("state", Labels.of(delivery.parkedReason() == null ? State.PENDING : State.PARKED));
            json.writeStringField("method", content.method());
            json.writeStringField("url", content.url().isEmpty() ? null : content.url());
            headers(json, "headers", content.headers(), false);
            headers(json, "implied_headers", content.headers(), true);
            json.writeStringField("enqueued_at", operation.enqueuedAt().toString());
            json.writeNumberField("attempts", delivery.attempts());
            json.writeStringField(
                    "parked_reason", delivery.parkedReason() == null ? null : Labels.of(delivery.parkedReason()));
            json.writeObjectField("last_status", delivery.lastStatus());
            json.writeStringField("last_error", delivery.lastError());
            ifSet(
                    json,
                    "last_attempt_at",
                    delivery.lastAttemptAt() == null
                            ? null
                            : delivery.lastAttemptAt().toString());
            ifSet(json, "unanswered_at", unansweredAt == null ? null : unansweredAt.toString());
            ifSet(json, "superseded", delivery.superseded() ? true : null);
            ifSet(
                    json,
                    "risk_accepted",
                    (delivery.riskAccepted() && operation.state() != State.IN_FLIGHT) ? true : null);
            ifSet(
                    json,
                    "ttl",
                    operation.expiry().ttl() == null
                            ? null
                            : operation.expiry().ttl().toMillis() + "ms");
            ifSet(json, "ttl_waived", operation.expiry().waived() ? true : null);
            ifSet(json, "content_hash", hash);
            if (operation.batch() != null) {
                json.writeStringField("batch_key", operation.batch().key());
                json.writeNumberField("batch_size", operation.batch().size());
                json.writeStringField("batch_frame", operation.batch().frame().text());
            }
            if (content.body() != null && (intact || isReadable(content.body()))) {
                body(json, content.body());
            }
            json.writeEndObject();
            json.writeRaw('\n');
            return 1;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A damaged body still goes along, for a person to mend, unless part of it is missing. */
    private static boolean isReadable(Body body) {
        try {
            body.scan(piece -> {});
            return true;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    private static void headers(JsonGenerator json, String field, Headers headers, boolean implied) throws IOException {
        json.writeArrayFieldStart(field);
        for (Header header : headers.list()) {
            if (header.implied() == implied) {
                json.writeString(header.name() + ": " + header.value());
            }
        }
        json.writeEndArray();
    }

    private static void body(JsonGenerator json, Body body) throws IOException {
        if (body.length() <= TEXT_BYTES) {
            byte[] bytes = body.bytes();
            String text = new String(bytes, UTF_8);
            if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
                json.writeStringField("body", text);
                return;
            }
        }
        json.writeFieldName("body_base64");
        json.writeBinary(Base64Variants.MIME_NO_LINEFEEDS, body.open(), -1);
    }

    private static void ifSet(JsonGenerator json, String field, @Nullable Object value) throws IOException {
        if (value != null) {
            json.writeObjectField(field, value);
        }
    }
}
