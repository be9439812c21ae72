package outbox.admin;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.ErrorGroup;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.store.Store;
import outbox.store.tables.Operations;
import outbox.util.Failure;
import outbox.util.Labels;

/** Parked operations, grouped by what stopped them: see {@link ErrorGroup}. */
public final class ParkedGroups {
    /**
     * The id and the error are those of its first operation.
     *
     * @param mixed it holds the errors that came after too many groups, which share only a reason and a status
     */
    public record Group(long id, Reason reason, @Nullable Integer status, String error, long count, boolean mixed) {}

    /** Bounds memory where every error is different. */
    private static final int MOST_GROUPS = 500;

    /** No error has this shape, since a shape has no digit. */
    private static final String MIXED = "0";

    private ParkedGroups() {}

    /** The largest first. */
    public static List<Group> of(Store store, Filter filter) {
        List<Group> largest = store.read(transaction -> {
            Map<ErrorGroup, Group> groups = new LinkedHashMap<>();
            transaction.operations().eachCause(filter, cause -> add(groups, cause));
            return new ArrayList<>(groups.values());
        });
        largest.sort((a, b) -> Long.compare(b.count, a.count));
        return largest;
    }

    /** The group that an operation is in now. It stays the same whatever then happens to the operation. */
    public static ErrorGroup like(Store store, long id) {
        Operation example = store.read(transaction -> transaction.operations().find(id))
                .orElseThrow(() -> new Failure(Failure.Type.MISSING, "there is no operation #" + id));
        ErrorGroup group = ErrorGroup.of(example);
        if (group == null) {
            throw Failure.data("--like takes a parked operation, and #" + id + " is "
                    + Labels.of(example.state()).replace('_', ' '));
        }
        return group;
    }

    private static void add(Map<ErrorGroup, Group> groups, Operations.Cause cause) {
        ErrorGroup own = cause.group();
        boolean mixed = groups.size() >= MOST_GROUPS && !groups.containsKey(own);
        groups.merge(
                mixed ? new ErrorGroup(cause.reason(), cause.status(), MIXED) : own,
                new Group(cause.id(), cause.reason(), cause.status(), cause.error(), 1, mixed),
                (first, next) -> new Group(first.id, first.reason, first.status, first.error, first.count + 1, mixed));
    }
}
