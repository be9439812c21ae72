package outbox.store.tables;

import outbox.model.Checkpoint;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** How far each upload in pieces has got. */
public final class Checkpoints {
    private final Transaction transaction;
    private final Sql sql;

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

    /** For an operation that is leaving, or whose upload must start again elsewhere. */
    void abandon(Operation upload) {
        Checkpoint reached = upload.content().body() == null ? Checkpoint.NONE : of(upload.id());
        if (reached.isCreated()) {
            sql.update("UPDATE operation SET checkpoint = NULL WHERE id = ?", upload.id());
            transaction.events().add(new Event.Abandoned(upload, reached));
        }
    }
}
