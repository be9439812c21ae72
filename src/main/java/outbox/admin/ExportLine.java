package outbox.admin;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.chain.Chain;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.NewOperation;
import outbox.model.Attempt;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Failures;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Limits;

/**
 * One line of an export. Any field may be missing from a line that is read, and those of later releases are ignored.
 *
 * <p>It leaves out what holds only in its own store: ids of other operations, the user of a shared socket, how far an
 * upload has got, and what is suspected of a destination.
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
@JsonIgnoreProperties(ignoreUnknown = true)
record ExportLine(
        @Nullable Object id,
        @Nullable String key,
        @Nullable String kind,
        @Nullable String group,
        @Nullable String state,
        @JsonInclude(NON_NULL) @Nullable String role,
        @Nullable String method,
        @Nullable String url,
        @Nullable List<String> headers,
        @Nullable List<String> impliedHeaders,
        @JsonInclude(NON_NULL) @Nullable Map<String, String> options,
        @Nullable Boolean json,
        @JsonInclude(NON_EMPTY) @Nullable Map<Long, NewOperation.Parent> parents,
        @Nullable String enqueuedAt,
        int attempts,
        @JsonInclude(NON_DEFAULT) int failures,
        @JsonInclude(NON_NULL) @Nullable String history,
        @Nullable String parkedReason,
        @Nullable Integer lastStatus,
        @Nullable String lastError,
        @JsonInclude(NON_NULL) @Nullable Body replyBase64,
        @JsonInclude(NON_NULL) @Nullable String lastAttemptAt,
        @JsonInclude(NON_NULL) @Nullable String unansweredAt,
        @JsonInclude(NON_DEFAULT) boolean superseded,
        @JsonInclude(NON_DEFAULT) boolean riskAccepted,
        @JsonInclude(NON_NULL) @Nullable String ttl,
        @JsonInclude(NON_DEFAULT) boolean ttlWaived,
        @JsonInclude(NON_NULL) @Nullable String ttlRestartedAt,
        @JsonInclude(NON_NULL) @Nullable String contentHash,
        @JsonInclude(NON_NULL) @Nullable String batchKey,
        @JsonInclude(NON_DEFAULT) int batchSize,
        @JsonInclude(NON_NULL) @Nullable String batchFrame,
        @JsonInclude(NON_DEFAULT) boolean damaged,
        @JsonInclude(NON_NULL) @Nullable String body,
        @JsonInclude(NON_NULL) @Nullable Body bodyBase64) {
    private static final int TEXT_BYTES = 64 << 10;

    /** An export of 0.2.0 has no roles, and marks what outbox itself made by this option. */
    private static final String OLD_NOTICE = "notice";

    /** An attempt in flight goes as one that was not answered. */
    static ExportLine of(
            Operation operation,
            @Nullable String contentHash,
            Map<Long, NewOperation.Parent> parents,
            @Nullable Body body,
            Body reply,
            boolean damaged) {
        DeliveryState delivery = operation.delivery();
        boolean inFlight = operation.state() == State.IN_FLIGHT;
        Content content = operation.content();
        Duration ttl = operation.expiry().ttl();
        Batch batch = operation.batch();
        byte[] bytes = body != null && body.length() <= TEXT_BYTES ? body.bytes() : null;
        String text = bytes == null ? "" : new String(bytes, UTF_8);
        boolean isText = Arrays.equals(text.getBytes(UTF_8), bytes);
        return new ExportLine(
                operation.id(),
                operation.key(),
                operation.lane().kind(),
                nullIfEmpty(operation.lane().group()),
                Labels.of(delivery.state()),
                operation.role() == Role.USER ? null : Labels.of(operation.role()),
                content.method(),
                nullIfEmpty(content.url()),
                lines(content.headers(), false),
                lines(content.headers(), true),
                content.options().equals(Options.NONE)
                        ? null
                        : content.options().values(),
                operation.json(),
                parents,
                operation.enqueuedAt().toString(),
                delivery.attempts(),
                delivery.failures().count(),
                nullIfEmpty(delivery.last().history()),
                delivery.parkedReason() == null ? null : Labels.of(delivery.parkedReason()),
                delivery.lastStatus(),
                delivery.lastError(),
                reply.length() == 0 ? null : reply,
                Objects.toString(delivery.lastAttemptAt(), null),
                Objects.toString(
                        inFlight && !delivery.unanswered()
                                ? delivery.lastAttemptAt()
                                : delivery.risk().unansweredAt(),
                        null),
                delivery.superseded(),
                delivery.risk().accepted() && !inFlight,
                ttl == null ? null : ttl.toMillis() + "ms",
                operation.expiry().waived(),
                Objects.toString(operation.expiry().restartedAt(), null),
                contentHash,
                batch == null ? null : batch.key(),
                batch == null ? 0 : batch.size(),
                batch == null ? null : batch.format().text(),
                damaged,
                isText ? text : null,
                isText ? null : body);
    }

    /** Its key counts as given, so importing twice adds nothing. */
    NewOperation toOperation(StoreConfig config, boolean force) {
        // A listing has most of the same fields, but masked URLs and no bodies.
        List<Header> all = parse(required(headers, "headers"), false);
        all.addAll(parse(requireNonNullElse(impliedHeaders, List.of()), true));
        Body bytes = body != null ? Body.of(body) : bodyBase64;

        Content content = EnqueueOptions.check(new Content(
                required(method, "method"),
                requireNonNullElse(url, ""),
                Headers.of(all),
                Options.of(givenOptions()),
                bytes));
        Lane lane = EnqueueOptions.lane(required(kind, "kind"), requireNonNullElse(group, ""));
        String given = Keys.check(required(key, "key"));
        DeliveryState delivery = delivery();
        Instant enqueued = requireNonNullElse(time(enqueuedAt, "enqueued_at"), Instant.EPOCH);
        Expiry expiry = new Expiry(
                ttl == null ? null : Durations.parse(ttl), ttlWaived, time(ttlRestartedAt, "ttl_restarted_at"));
        String origin = Url.originOf(content.url());
        Operation.Payload payload =
                new Operation.Payload(content, origin, damaged ? Checksum.BROKEN : Checksum.NONE, isJson(content));
        Operation operation = new Operation(
                0,
                "",
                lane,
                payload,
                new Operation.Terms(givenRole(), enqueued, expiry),
                Operation.Standing.of(batch(), delivery));
        NewOperation.GivenKey known = new NewOperation.GivenKey(
                given,
                contentHash != null ? contentHash : NewOperation.GivenKey.hash(lane, content),
                true,
                force,
                requireNonNullElse(parents, Map.of()));
        if (operation.awaits()
                && (batchKey != null || Chain.of(content.options()).links().isEmpty())) {
            throw Failure.data("its option after is empty, or it is in a batch, which no follower is");
        }
        return new NewOperation(operation, config.of(lane.kind()), known, null, false).after(reply());
    }

    private Map<String, String> givenOptions() {
        Map<String, String> given = new HashMap<>(requireNonNullElse(options, Map.of()));
        given.remove(OLD_NOTICE);
        return given;
    }

    private Role givenRole() {
        if (role != null) {
            return Labels.parse(Role.values(), role);
        }
        if (options == null || !options.containsKey(OLD_NOTICE)) {
            return Role.USER;
        }
        return options.containsKey(Labels.of(Options.Name.STOP_UPLOAD)) ? Role.ABORT : Role.NOTICE;
    }

    /** The field is not taken on trust, since the body may have been edited. */
    private boolean isJson(Content content) {
        boolean follows = content.options().has(Options.Name.AFTER);
        // Before there was a field, only the header that --json implies showed how a follower's body is filled in.
        boolean claimed = json != null
                ? json
                : follows && content.headers().list().contains(Header.implied("Accept", Header.JSON));
        if (!claimed) {
            return false;
        }
        try {
            Json.check(content.bodyOrEmpty());
            return true;
        } catch (Failure notJson) {
            if (follows && json != null && !damaged) {
                throw Failure.data("it has \"json\":true, and its body is " + notJson.sentence());
            }
            return false;
        }
    }

    private Body reply() {
        if (replyBase64 == null) {
            return Body.EMPTY;
        }
        return replyBase64.slice(0, Math.min(replyBase64.length(), Limits.KEPT_REPLY_BYTES));
    }

    /** As this release would have written it, whatever an edit has made of it. */
    private String checkedHistory() {
        String checked = "";
        for (Attempt attempt : Attempt.parse(requireNonNullElse(history, ""))) {
            checked = attempt.appendTo(checked);
        }
        return checked;
    }

    private DeliveryState delivery() {
        Reason reason = parkedReason == null ? null : Labels.parse(Reason.values(), parkedReason);
        String error = lastError == null ? null : Text.shorten(lastError, Outcome.DETAIL_CHARS);
        if (error == null && reason != null) {
            error = "parked before it was exported";
        }
        Instant tried = time(lastAttemptAt, "last_attempt_at");
        Instant unanswered = time(unansweredAt, "unanswered_at");
        return new DeliveryState(
                Math.max(0, attempts),
                new Failures(Math.max(0, failures), 0),
                new DeliveryState.LastAttempt(tried, lastStatus, error, checkedHistory()),
                new DeliveryState.Risk(unanswered, riskAccepted),
                reason,
                reason != null && superseded);
    }

    private @Nullable Batch batch() {
        if (batchKey == null) {
            return null;
        }
        int size = required(batchSize > 0 ? batchSize : null, "batch_size");
        return new Batch(0, 0, Keys.check(batchKey), size, BatchFormat.parse(required(batchFrame, "batch_frame")));
    }

    private static List<String> lines(Headers headers, boolean implied) {
        return headers.list().stream()
                .filter(header -> header.implied() == implied)
                .map(header -> header.name() + ": " + header.value())
                .toList();
    }

    private static List<Header> parse(List<String> lines, boolean implied) {
        List<Header> headers = new ArrayList<>();
        for (String line : lines) {
            String[] parts = String.valueOf(line).split(":", 2);
            if (parts.length < 2) {
                throw Failure.data("headers must be a list of \"Name: value\" strings");
            }
            headers.add(new Header(parts[0], Header.of(parts[0], parts[1]).value(), implied));
        }
        return headers;
    }

    private static @Nullable Instant time(@Nullable String text, String field) {
        try {
            return text == null
                    ? null
                    : Instant.ofEpochMilli(Instant.parse(text).toEpochMilli());
        } catch (DateTimeParseException | ArithmeticException e) {
            throw Failure.data(
                    field + " is \"" + Text.shorten(String.valueOf(text), 40) + "\", which is not a time in RFC 3339");
        }
    }

    private static <T> T required(@Nullable T value, String field) {
        if (value == null) {
            throw Failure.data("not an operation from `outbox export`: it has no \"" + field + "\"");
        }
        return value;
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
