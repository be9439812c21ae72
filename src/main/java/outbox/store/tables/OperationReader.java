package outbox.store.tables;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Failures;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.SqlError;
import outbox.util.Failure;

/** Makes an {@link Operation} of its row, its batch's row and its lane's claim. */
record OperationReader(Transaction transaction) {
    /** The columns that a batch has in its members' place. */
    static final String PROGRESS =
            "attempts, last_attempt_at, last_status, last_error, history, unanswered_at, risk_accepted, failures, judged_by";

    /** The caller joins the table batch, as b. */
    static final String SELECT = """
            SELECT o.id, o.key, kind, grp, origin, receipt, method, url, headers, options, body_length, body_file, body,
                checksum - o.id, body_checksum, json, role, enqueued_at, ttl, ttl_waived, ttl_restarted_at,
                batch, b.last, iif(b.copy = hex(b.key || b.format), b.key, NULL), b.size, b.format, parked_reason, superseded,
            """ + progress(PROGRESS) + " FROM operation o ";

    /** Reads the next three columns: body_length, body_file and body. */
    @Nullable
    Body body(Row row) {
        long length = row.number();
        Long file = row.numberOrNull();
        byte[] inline = row.bytesOrNull();
        if (file != null) {
            return transaction.bodyFiles.get(file, length);
        }
        return inline == null ? null : Body.of(inline);
    }

    /** Reads the columns of {@link #SELECT}. */
    Operation read(Row row) {
        long id = row.number();
        String key = row.text();
        Lane lane = new Lane(row.text(), row.text());
        String origin = row.text();
        Long receipt = row.numberOrNull();
        Content content =
                new Content(row.text(), row.text(), new Headers(row.text()), new Options(row.text()), body(row));
        Checksum checksum = new Checksum(row.number(), row.number());
        boolean json = row.flag();
        Role role = requireNonNullElse(row.constantOrNull(Role.values()), Role.USER);
        Instant enqueuedAt = row.instant();
        Expiry expiry = new Expiry(row.durationOrNull(), row.flag(), row.instantOrNull());
        Batch batch = batch(row);
        if (batch != null && (id < batch.id() || id > batch.lastId())) {
            throw new SqlError("an operation lies outside its batch");
        }

        DeliveryState delivery = delivery(row);
        State state = receipt != null ? State.DELIVERED : delivery.state();
        Operation stored = new Operation(
                id,
                key,
                lane,
                new Operation.Payload(content, origin, checksum, json),
                new Operation.Terms(role, enqueuedAt, expiry),
                new Operation.Standing(state, receipt != null && receipt > 0, batch, delivery));
        LaneState.Lease lease =
                state == State.PENDING ? transaction.lanes().of(lane).lease() : null;
        return lease != null && lease.unitId() == stored.unitId()
                ? stored.with(State.IN_FLIGHT, delivery.claimed(lease.claimedAt()))
                : stored;
    }

    private static @Nullable Batch batch(Row row) {
        Long id = row.numberOrNull();
        if (id == null) {
            row.skip(4);
            return null;
        }
        try {
            return new Batch(id, row.number(), row.text(), row.integer(), BatchFormat.parse(row.text()));
        } catch (Failure e) {
            throw new SqlError(e.sentence());
        }
    }

    /** Reads parked_reason, superseded and the columns of {@link #PROGRESS}. */
    private static DeliveryState delivery(Row row) {
        Reason reason = row.constantOrNull(Reason.values());
        boolean superseded = row.flag();
        int attempts = row.integer();
        DeliveryState.LastAttempt last =
                new DeliveryState.LastAttempt(row.instantOrNull(), row.integerOrNull(), row.textOrNull(), row.text());
        DeliveryState.Risk risk = new DeliveryState.Risk(row.instantOrNull(), row.flag());
        return new DeliveryState(attempts, new Failures(row.integer(), row.number()), last, risk, reason, superseded);
    }

    /** SQL for some of the columns of {@link #PROGRESS}: the batch's if there is one. */
    static String progress(String columns) {
        StringJoiner chosen = new StringJoiner(", ");
        for (String column : columns.split(",", -1)) {
            chosen.add("iif(batch IS NULL, o." + column + ", b." + column + ")");
        }
        return chosen.toString();
    }
}
