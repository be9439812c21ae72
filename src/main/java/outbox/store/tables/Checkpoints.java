package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import outbox.model.Checkpoint;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Options;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** How far each upload in pieces has got, and the aborts of those that are given up. */
public final class Checkpoints {
    private final Transaction transaction;
    private final Sql sql;
    private final List<Operation> aborts = new ArrayList<>();

    Checkpoints(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    public Checkpoint of(long id) {
        return Checkpoint.parse(sql.first("SELECT coalesce(checkpoint, '') FROM operation WHERE id = ?", Row::text, id)
                .orElse(""));
    }

    public void set(Operation claimed, Checkpoint checkpoint) {
        sql.update("UPDATE operation SET checkpoint = ? WHERE id = ?", checkpoint.text(), claimed.id());
        transaction
                .events()
                .add(new Event.Uploaded(
                        claimed.id(),
                        checkpoint.done(),
                        claimed.content().bodyOrEmpty().length()));
    }

    /** Once this commits, an operation of its own tells the server. */
    void abandon(Operation upload) {
        String state = upload.content().body() == null ? "" : of(upload.id()).handle();
        if (!state.isEmpty()) {
            sql.update("UPDATE operation SET checkpoint = NULL WHERE id = ?", upload.id());
            Content old = upload.content();
            Options options =
                    old.options().with(Options.Name.STOP_UPLOAD, state).with(Options.Name.NOTICE, "");
            if (upload.isHeadIntact()) {
                aborts.add(upload.rewritten(
                        "abort-" + upload.id() + "-" + upload.checksum().request(),
                        new Content("ABORT", old.url(), old.headers(), options, null),
                        0,
                        false));
            }
        }
    }

    /** Of an upload that was given up. It is an operation, so that it waits for the link as any other does. */
    private void addAbort(Operation abort) {
        long id = transaction.meta().nextId();
        Lane lane = new Lane(abort.lane().kind(), "aborted uploads");
        transaction
                .writer()
                .add(new Operation(
                        id,
                        abort.key(),
                        lane,
                        abort.origin(),
                        State.PENDING,
                        abort.content(),
                        Checksum.of(abort.key(), lane, abort.content()),
                        false,
                        abort.enqueuedAt(),
                        new Expiry(null, true, null),
                        null,
                        DeliveryState.NONE));
    }

    /** Only just before the commit, since until then the next id may have been promised to another operation. */
    void flush() {
        aborts.forEach(this::addAbort);
    }
}
