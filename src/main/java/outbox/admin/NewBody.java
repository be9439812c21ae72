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
import outbox.model.Role;
import outbox.room.CapacityCheck;
import outbox.store.tables.Editor;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Sizes;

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
     * Fails if the bodies that users have stored in the kind would grow past its {@code max_size}. Nothing is dropped
     * for an amendment, even under {@code drop-oldest}.
     */
    void checkCap(Transaction transaction, String kind, long growth) {
        long cap = config.of(kind).quota().maxBytes();
        if (growth <= 0 || cap == KindConfig.Quota.NONE.maxBytes()) {
            return;
        }
        long held = transaction.kinds().counts(kind).bytes()
                - transaction.operations().ownCounts(kind).bytes();
        if (held + growth > cap) {
            throw new Failure(
                    Failure.Type.FULL,
                    "the kind " + kind + " has no room for " + Sizes.format(growth) + " more (its max_size is "
                            + Sizes.format(cap) + "). Deliver or discard some, or raise that.");
        }
    }

    /**
     * Gives the operation the body and a new key, and dissolves its batch. Returns the ids of the operations that there
     * now are, whose states are as they were.
     */
    List<Long> put(Transaction transaction, Operation operation, Body body, boolean json) {
        CheckedBody checked = check(operation, body, json);
        long oldLength = operation.content().bodyOrEmpty().length();
        if (operation.role() == Role.USER) {
            checkCap(transaction, operation.lane().kind(), body.length() - oldLength);
        }
        new CapacityCheck(transaction, config).makeRoomFor(body, oldLength);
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
