package outbox.store.tables;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.model.Keys;
import outbox.model.KindCounts;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;

/** Changes what an operation sends, and leaves its state as it is. {@link Writer} changes that. */
public final class Editor {
    private final Transaction transaction;
    private final OperationRows rows;

    Editor(Transaction transaction) {
        this.transaction = transaction;
        rows = new OperationRows(transaction);
    }

    /**
     * Gives the operation a key that no server has seen. A batch is dissolved, so that it forms again under such a key.
     * Returns the operations that there now are.
     */
    public List<Operation> rekey(Operation operation, RandomGenerator random) {
        transaction.checkpoints().abandon(operation);
        if (operation.batch() != null) {
            return dissolveBatch(operation);
        }
        Operation rekeyed = operation
                .with(operation.state(), operation.delivery().underNewKey())
                .rewritten(
                        Keys.generate(operation.id(), random),
                        operation.content(),
                        operation.checksum().body(),
                        operation.json());
        rows.setRequest(rekeyed);
        rows.setProgress(rekeyed, rekeyed.delivery(), null);
        return List.of(rekeyed);
    }

    /** Of the batch that the operation is in. Returns its members as they now are. */
    public List<Operation> dissolveBatch(Operation operation) {
        List<Operation> singles = new ArrayList<>();
        for (Operation member : transaction.operations().unit(operation)) {
            Operation single =
                    member.in(null).with(member.state(), member.delivery().underNewKey());
            rows.setProgress(single, single.delivery(), null);
            singles.add(single);
        }
        rows.setAll(operation, "batch = NULL");
        rows.deleteBatch(requireNonNull(operation.batch()));
        return singles;
    }

    /** Returns the operation as it now is. */
    public Operation readdress(Operation operation, String url, Headers headers, Options options) {
        if (!Url.withoutQuery(url).equals(Url.withoutQuery(operation.content().url()))) {
            transaction.checkpoints().abandon(operation);
        }
        for (Operation member : transaction.operations().unit(operation)) {
            Content content = member.content().at(url, headers).with(options);
            rows.setRequest(
                    member.rewritten(member.key(), content, member.checksum().body(), member.json()));
        }
        transaction.writer().refresh(operation.lane());
        return transaction.operations().require(operation.id(), operation.state());
    }

    /** For an operation in no batch, whose key no server has seen. Returns it as it now is. */
    public Operation replaceBody(Operation operation, Body body, boolean json) {
        long before = rows.contents(operation, true).bytes();
        Operation changed =
                operation.rewritten(operation.key(), operation.content().withBody(body), body.checksum(), json);
        rows.setRequest(changed);
        rows.setBody(changed);
        transaction.kinds().add(operation.lane().kind(), KindCounts.of(operation.state(), 0, body.length() - before));
        return changed;
    }

    /** Changes all but the body of a follower. Returns it as it now is. */
    public Operation rewrite(Operation follower, Content content) {
        Operation changed =
                follower.rewritten(follower.key(), content, follower.checksum().body(), follower.json());
        rows.setRequest(changed);
        if (changed.state() != State.PENDING || changed.awaits() == follower.awaits()) {
            return changed;
        }
        LaneState lane = transaction.lanes().of(follower.lane());
        if (lane.trouble() != null && follower.id() < Math.max(lane.trouble().triedUpTo(), lane.next())) {
            // The lane may have passed over it while it awaited its parents.
            transaction.writer().rejoin(changed);
        } else if (lane.trouble() != null || follower.id() == lane.head()) {
            transaction.writer().refresh(follower.lane());
        }
        return changed;
    }

    /** For an imported operation: the start of the last reply that it, or its batch, got. */
    public void setReply(Operation operation, Body reply) {
        rows.setProgress(operation, operation.delivery(), new Receipts.Excerpt(reply, null));
    }

    public void setSender(Operation operation, String sender) {
        transaction.sql.update("UPDATE operation SET sender = ? WHERE id = ?", sender, operation.id());
    }

    /** See {@link Expiry#restartedAt}. */
    public void restartExpiry(Operation operation, Instant now) {
        transaction.sql.update("UPDATE operation SET ttl_restarted_at = ? WHERE id = ?", now, operation.id());
    }
}
