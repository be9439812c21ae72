package outbox.admin;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Action;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.request.Header;
import outbox.store.tables.Transaction;

/**
 * The change behind {@code amend --exec}, to one operation or one stored batch.
 *
 * @param results none while the command has yet to run
 * @param named the operator gave ids, rather than a filter
 */
record RewriteChange(NewBody newBody, boolean named, boolean force, List<RewrittenBodies.Result> results)
        implements BulkChange.Change {
    RewriteChange with(List<RewrittenBodies.Result> unit) {
        return new RewriteChange(newBody, named, force, unit);
    }

    @Override
    public Action action() {
        return Action.AMEND;
    }

    /** A filter means the operations that users have stored, and that have a body. */
    @Override
    public boolean ignores(Operation operation) {
        return !named && (operation.role() != Role.USER || (operation.batch() == null && lacksBody(operation)));
    }

    @Override
    public @Nullable String objection(Transaction transaction, Operation operation) {
        if (operation.batch() == null && lacksBody(operation)) {
            return "has no body";
        }
        return force ? null : Changes.guard(operation, changesBody());
    }

    @Override
    public void apply(Transaction transaction, Operation operation) {
        Set<Long> unit = new TreeSet<>(Set.of(operation.id()));
        for (RewrittenBodies.Result result : results) {
            Body body = result.body();
            if (body != null) {
                Operation member = transaction.operations().require(result.id(), operation.state());
                unit.addAll(newBody.put(transaction, member, body, mustBeJson(member)));
            }
        }
        if (goesInLine(operation)) {
            NewBody.revive(transaction, List.copyOf(unit));
        }
    }

    boolean changesBody() {
        return results.stream().anyMatch(result -> result.body() != null);
    }

    /** As for any amendment, except that a new body may be what an invalid operation needs. */
    boolean goesInLine(Operation operation) {
        Reason reason = operation.delivery().parkedReason();
        if (reason == null) {
            return changesBody();
        }
        return switch (reason) {
            case REJECTED, EXHAUSTED -> true;
            case INVALID -> named || changesBody();
            default -> named;
        };
    }

    /** A line that was parked for not being JSON has never passed as JSON, and only its type tells. */
    static boolean mustBeJson(Operation operation) {
        Header type = operation.content().headers().find(Header.CONTENT_TYPE);
        boolean invalid = operation.delivery().parkedReason() == Reason.INVALID;
        return operation.json()
                || (invalid && type != null && type.implied() && type.value().equals(Header.JSON));
    }

    static boolean lacksBody(Operation operation) {
        return operation.content().bodyOrEmpty().length() == 0;
    }
}
