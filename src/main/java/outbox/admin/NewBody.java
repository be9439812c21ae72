package outbox.admin;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.CheckedBody;
import outbox.late.Dating;
import outbox.late.Precision;
import outbox.late.Undated;
import outbox.late.WriteEndpoint;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.room.CapacityCheck;
import outbox.store.tables.Editor;
import outbox.store.tables.Transaction;
import outbox.util.Clock;

/** Puts a new body in an operation's place, with all that its kind asks of a body. */
record NewBody(StoreConfig config, Clock clock, RandomGenerator random) {
    /** The same bytes again keep their key. */
    static boolean differs(Operation operation, @Nullable Body old, Body body) {
        return old == null
                || old.length() != body.length()
                || !old.matches(operation.checksum().body())
                || !Keys.bodyHash(old).equals(Keys.bodyHash(body));
    }

    /** Fails unless the body suits the operation's kind. A mended reading is as old as the one that it replaces. */
    CheckedBody check(Operation operation, Body body, boolean json) {
        KindConfig settings = config.of(operation.lane().kind());
        Precision precision = WriteEndpoint.precisionOf(operation.content(), settings.endpoint());
        Undated undated = precision == null ? null : Undated.in(body, precision);
        Body dated = undated == null ? body : new Dating().date(body, undated, operation.enqueuedAt(), operation.id());
        return CheckedBody.of(dated, json, settings);
    }

    /**
     * Gives the operation the body and a new key, and dissolves its batch. Returns the ids of the operations that there
     * now are, whose states are as they were.
     */
    List<Long> put(Transaction transaction, Operation operation, Body body, boolean json) {
        CheckedBody checked = check(operation, body, json);
        new CapacityCheck(transaction, config).makeRoomFor(operation, body);
        Editor editor = transaction.editor();
        List<Long> unit =
                editor.rekey(operation, random).stream().map(Operation::id).toList();
        Operation single = transaction.operations().require(operation.id(), operation.state());
        if (operation.batch() != null) {
            // Leaving its batch has not changed its own key.
            single = editor.rekey(single, random).get(0);
        }
        Body bytes = requireNonNull(checked.body());
        if (checked.stamping() != null) {
            bytes = checked.stamping().apply(bytes, single.key(), clock.now(), transaction.meta(), random);
        }
        editor.replaceBody(single, bytes, checked.json());
        return unit;
    }

    /** Puts each in line, with its attempts afresh. */
    static void revive(Transaction transaction, List<Long> ids) {
        for (long id : ids) {
            transaction.operations().find(id).ifPresent(transaction.writer()::revive);
        }
    }
}
