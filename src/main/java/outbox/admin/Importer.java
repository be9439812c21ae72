package outbox.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Url;
import outbox.store.files.Spool;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Limits;
import outbox.util.Numbers;

/** Reads what {@link Exporter} wrote. Every key counts as given, so importing twice adds nothing. */
public final class Importer {
    public record Report(long added, long known, long dropped) {}

    private record Entry(long line, NewOperation draft, Spool spool) {}

    private static final int GROUP = 1000;
    private static final int GROUP_BYTES = 1 << 20;

    private final Intake intake;
    private final StoreConfig config;
    private final List<Entry> gathered = new ArrayList<>();

    /** The members still to come of each batch. A runner must not meet half of one, so no commit falls inside it. */
    private final Map<String, Integer> openBatches = new HashMap<>();

    private long gatheredBytes;
    private Report report = new Report(0, 0, 0);

    public Importer(Intake intake, StoreConfig config) {
        this.intake = intake;
        this.config = config;
    }

    /** So far, also after a failure. */
    public Report report() {
        return report;
    }

    /** Stops at the first bad line, so that none overtakes it. The lines before it are stored. */
    public void read(InputStream in) throws IOException {
        try (JsonParser parser = Json.FACTORY
                .rebuild()
                .enable(JsonFactory.Feature.CHARSET_DETECTION)
                .build()
                .createParser(in)) {
            while (gather(parser)) {
                boolean enough = gathered.size() >= GROUP || gatheredBytes >= GROUP_BYTES;
                if ((enough && openBatches.isEmpty()) || gathered.size() >= 20 * GROUP) {
                    commit();
                }
            }
        }
        commit();
    }

    private boolean gather(JsonParser parser) throws IOException {
        long line = 0;
        Failure failure;
        try {
            if (parser.nextToken() == null) {
                return false;
            }
            line = parser.currentTokenLocation().getLineNr();
            Spool spool = new Spool(intake.folder());
            NewOperation draft = draft(parser, spool);
            gathered.add(new Entry(line, draft, spool));
            gatheredBytes += spool.length();
            Batch batch = draft.operation.batch();
            if (batch != null && openBatches.merge(batch.key(), 1, Integer::sum) >= batch.size()) {
                openBatches.remove(batch.key());
            }
            return true;
        } catch (JsonProcessingException e) {
            failure = Json.refusal(e);
        } catch (IllegalArgumentException e) {
            failure = Failure.data("body_base64 is not Base64");
        } catch (Failure e) {
            failure = e;
        }
        // Half a batch is left for the run that has the rest.
        gathered.removeIf(entry -> entry.draft.operation.batch() != null
                && openBatches.containsKey(entry.draft.operation.batch().key()));
        commit();
        throw failure.at("line " + (line > 0 ? line : parser.currentLocation().getLineNr()));
    }

    private void commit() throws IOException {
        if (gathered.isEmpty()) {
            return;
        }
        List<EnqueueResult> verdicts =
                intake.admit(gathered.stream().map(Entry::draft).toList(), config, true);
        for (int i = 0; i < verdicts.size(); i++) {
            if (!(verdicts.get(i) instanceof EnqueueResult.Stored stored)) {
                throw ((EnqueueResult.Refused) verdicts.get(i)).failure().at("line " + gathered.get(i).line);
            }
            report = new Report(
                    report.added + (stored.repeat() ? 0 : 1),
                    report.known + (stored.repeat() ? 1 : 0),
                    report.dropped + stored.dropped());
            gathered.get(i).spool.close();
        }
        gathered.clear();
        gatheredBytes = 0;
    }

    private NewOperation draft(JsonParser parser, Spool spool) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw Failure.data("not an operation from `outbox export`");
        }
        Fields fields = new Fields(new HashMap<>());
        List<Header> headers = new ArrayList<>();
        Body body = null;
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            if (parser.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            switch (name) {
                case "body" -> {
                    spool.write(parser.getText().getBytes(UTF_8));
                    body = spool.body();
                }
                case "body_base64" -> {
                    parser.readBinaryValue(spool);
                    body = spool.body();
                }
                case "headers", "implied_headers" -> {
                    fields.values.put("headers", "");
                    readHeaders(parser, !name.equals("headers"), headers);
                }
                default -> {
                    fields.values.put(name, parser.getText());
                    parser.skipChildren();
                }
            }
        }
        // A listing has most of the same fields, but masked URLs and no bodies.
        fields.required("headers");
        if (spool.length() > Limits.BODY_BYTES) {
            throw Limits.bodyTooLarge();
        }
        Content content = EnqueueOptions.check(
                new Content(fields.required("method"), fields.text("url"), Headers.of(headers), body));
        Lane lane = EnqueueOptions.lane(fields.required("kind"), fields.text("group"));
        String key = Keys.check(fields.required("key"));
        String hash = fields.text("content_hash");
        NewOperation.GivenKey given =
                hash.isEmpty() ? NewOperation.GivenKey.of(key, lane, content) : new NewOperation.GivenKey(key, hash);
        return new NewOperation(operation(fields, lane, content), config.of(lane.kind()), given, null, false, null);
    }

    private static Operation operation(Fields fields, Lane lane, Content content) {
        Reason reason = fields.parse("parked_reason", text -> Labels.parse(Reason.values(), text));
        String error = fields.parse("last_error", text -> Text.shorten(text, Outcome.DETAIL_CHARS));
        DeliveryState delivery = new DeliveryState(
                Math.max(0, requireNonNullElse(fields.parse("attempts", Integer::parseInt), 0)),
                reason,
                fields.parse("last_attempt_at", Importer::time),
                fields.parse("last_status", Integer::parseInt),
                reason != null && error == null ? "parked before it was exported" : error,
                fields.parse("unanswered_at", Importer::time),
                fields.flag("risk_accepted"),
                reason != null && fields.flag("superseded"),
                "");
        return new Operation(
                0,
                "",
                lane,
                Url.originOf(content.url()),
                reason == null ? State.PENDING : State.PARKED,
                content,
                0,
                false,
                requireNonNullElse(fields.parse("enqueued_at", Importer::time), Instant.EPOCH),
                new Expiry(fields.parse("ttl", Durations::parse), fields.flag("ttl_waived"), null),
                fields.parse(
                        "batch_key",
                        key -> new Batch(
                                Keys.check(key),
                                Numbers.positive(fields.required("batch_size")),
                                BatchFormat.parse(fields.required("batch_frame")))),
                delivery);
    }

    private static Instant time(String text) {
        return Instant.ofEpochMilli(Instant.parse(text).toEpochMilli());
    }

    private static void readHeaders(JsonParser parser, boolean implied, List<Header> headers) throws IOException {
        boolean list = parser.currentToken() == JsonToken.START_ARRAY;
        while (list
                && parser.nextToken() == JsonToken.VALUE_STRING
                && parser.getText().contains(":")) {
            String[] parts = parser.getText().split(":", 2);
            Header header = Header.of(parts[0], parts[1]);
            headers.add(new Header(header.name(), header.value(), implied));
        }
        if (parser.currentToken() != JsonToken.END_ARRAY) {
            throw Failure.data("headers must be a list of \"Name: value\" strings");
        }
    }

    private record Fields(Map<String, String> values) {
        String text(String name) {
            return values.getOrDefault(name, "");
        }

        boolean flag(String name) {
            return text(name).equals("true");
        }

        String required(String name) {
            if (!values.containsKey(name)) {
                throw Failure.data("not an operation from `outbox export`: it has no \"" + name + "\"");
            }
            return text(name);
        }

        <T> @Nullable T parse(String name, Function<String, T> parser) {
            try {
                return values.containsKey(name) ? parser.apply(text(name)) : null;
            } catch (DateTimeParseException | NumberFormatException | ArithmeticException e) {
                throw Failure.data(name + " is \"" + Text.shorten(text(name), 40) + "\", which is not "
                        + (e instanceof NumberFormatException ? "a whole number" : "a time in RFC 3339"));
            }
        }
    }
}
