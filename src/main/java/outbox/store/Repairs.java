package outbox.store;

import java.util.List;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Headers;
import outbox.request.Url;
import outbox.store.sqlite.Sql;

/** An operator's changes. Each takes an operation that is pending or parked, together with its stored batch. */
public final class Repairs {
    private final Transaction transaction;
    private final Sql sql;

    Repairs(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Back to pending in its old place, with its attempts afresh and no backoff. */
    public void revive(Operation operation) {
        if (operation.delivery().parkedReason() == Reason.EXPIRED) {
            new Unit("UPDATE operation SET ttl_waived = 1 WHERE $UNIT").update(sql, operation);
        }
        transaction
                .transitions()
                .move(operation, State.PENDING, operation.delivery().revived());
        transaction.lanes().refresh(operation.lane());
        transaction.lanes().liftBackoff(operation);
    }

    public void discard(Operation operation) {
        transaction.transitions().delete(operation);
        transaction.lanes().refresh(operation.lane());
    }

    /**
     * Gives the operation a key that no server has seen. A batch is dissolved, so that it forms again under such a key.
     * Returns the operations that there now are.
     */
    public List<Operation> rekey(Operation operation, RandomGenerator random) {
        transaction
                .transitions()
                .move(operation, operation.state(), operation.delivery().underNewKey());
        Batch batch = operation.batch();
        if (batch == null) {
            setKey(operation.id(), Keys.generate(operation.id(), random));
        }
        List<Long> ids = batch == null
                ? List.of(operation.id())
                : transaction.transitions().dissolve(batch);
        return ids.stream()
                .map(id -> transaction.operations().require(id, operation.state()))
                .toList();
    }

    public void readdress(Operation operation, String url, Headers headers) {
        new Unit("UPDATE operation SET url = ?2, origin = ?3, headers = ?4 WHERE $UNIT")
                .update(sql, operation, url, Url.originOf(url), headers.text());
        transaction.lanes().refresh(operation.lane());
    }

    /** For an operation in no batch. A new body always comes with a new key. */
    public void replaceBody(Operation operation, String key, Body body, boolean json) {
        transaction.chunks().delete(operation.in(null));
        sql.update(
                "UPDATE operation SET body_length = ?, body = ?, checksum = ?, json = ? WHERE id = ?",
                body.length(),
                transaction.chunks().put(operation.id(), body),
                body.checksum(),
                json,
                operation.id());
        setKey(operation.id(), key);
        transaction
                .kinds()
                .resized(
                        operation.lane().kind(),
                        body.length() - operation.content().bodyOrEmpty().length());
    }

    private void setKey(long id, String key) {
        sql.update("UPDATE operation SET key = ? WHERE id = ?", key, id);
    }
}
