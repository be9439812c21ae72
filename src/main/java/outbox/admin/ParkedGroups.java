package outbox.admin;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Filter;
import outbox.model.Reason;
import outbox.store.Store;
import outbox.store.tables.Operations;
import outbox.util.Labels;

/** Parked operations, grouped by what stopped them. Errors that differ only in a number or an id count as one. */
public final class ParkedGroups {
    /** The id and the error are those of its first operation. */
    public record Group(long id, Reason reason, @Nullable Integer status, String error, long count) {}

    /** Bounds memory where every error is different. */
    private static final int MOST_GROUPS = 500;

    private ParkedGroups() {}

    /** The largest first. */
    public static List<Group> of(Store store, Filter filter) {
        List<Group> largest = store.read(transaction -> {
            Map<String, Group> groups = new LinkedHashMap<>();
            transaction.operations().eachCause(filter, cause -> add(groups, cause));
            return new ArrayList<>(groups.values());
        });
        largest.sort((a, b) -> Long.compare(b.count, a.count));
        return largest;
    }

    private static void add(Map<String, Group> groups, Operations.Cause cause) {
        String coarse = Labels.of(cause.reason()) + " " + cause.status();
        String fine = coarse + " " + shape(cause.error());
        groups.merge(
                groups.size() < MOST_GROUPS || groups.containsKey(fine) ? fine : coarse,
                new Group(cause.id(), cause.reason(), cause.status(), cause.error(), 1),
                (first, next) -> new Group(first.id, first.reason, first.status, first.error, first.count + 1));
    }

    /** The error without its words that hold a digit. */
    private static String shape(String error) {
        StringBuilder shape = new StringBuilder();
        int wordStart = 0;
        boolean numbered = false;
        for (int i = 0; i <= error.length(); i++) {
            char c = i < error.length() ? error.charAt(i) : ' ';
            if (Character.isLetterOrDigit(c) || c == '-' || c == '_') {
                numbered |= Character.isDigit(c);
            } else {
                shape.append(error, numbered ? i : wordStart, i).append(c);
                wordStart = i + 1;
                numbered = false;
            }
        }
        return shape.toString();
    }
}
