package outbox.store.tables;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import outbox.model.Filter;

/**
 * A {@link Filter} as SQL over {@code operation o} and {@code batch b}, with the values of its parameters. It leaves
 * out the groups of errors, which SQL cannot tell.
 */
final class FilterCondition {
    private static final String STATE = """
            CASE WHEN delivered THEN 'delivered' WHEN parked THEN 'parked'
                WHEN coalesce(batch, o.id) IN (SELECT claimed FROM lane WHERE stage = 'claimed') THEN 'in_flight'
                ELSE 'pending' END""";
    private static final String TIME = "coalesce(" + OperationReader.progress("last_attempt_at") + ", enqueued_at)";

    private final List<String> terms = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();

    private FilterCondition() {}

    static FilterCondition of(Filter filter) {
        FilterCondition condition = new FilterCondition();
        condition.oneOf(STATE, filter.states());
        condition.oneOfIfAny("kind", filter.kinds());
        condition.oneOfIfAny("grp", filter.groups());
        condition.oneOfIfAny("parked_reason", filter.reasons());
        condition.oneOfIfAny(OperationReader.progress("last_status"), filter.statuses());
        condition.timeIs("<=", filter.before());
        condition.timeIs(">", filter.after());
        condition.contains(filter.search());
        return condition;
    }

    String sql() {
        return String.join(" AND ", terms);
    }

    List<Object> values() {
        return values;
    }

    private void oneOfIfAny(String expression, Collection<?> wanted) {
        if (!wanted.isEmpty()) {
            oneOf(expression, wanted);
        }
    }

    private void oneOf(String expression, Collection<?> wanted) {
        terms.add(expression + " IN (" + String.join(", ", Collections.nCopies(wanted.size(), "?")) + ")");
        values.addAll(wanted);
    }

    private void timeIs(String comparison, @Nullable Instant bound) {
        if (bound != null) {
            terms.add(TIME + " " + comparison + " ?");
            values.add(bound);
        }
    }

    /** By instr, to which no character is special. */
    private void contains(Filter.Search search) {
        if (search.texts().isEmpty()) {
            return;
        }
        StringJoiner places = new StringJoiner(" OR ", "(", ")");
        for (String text : search.texts()) {
            places.add("instr(" + OperationReader.progress("last_error") + ", ?) OR instr(url, ?)");
            values.addAll(List.of(text, text));
            search.kindUrls().forEach((kind, base) -> {
                places.add("(kind = ? AND origin = '' AND instr(iif(url = '', ?, rtrim(?, '/') || url), ?))");
                values.addAll(List.of(kind, base, base, text));
            });
        }
        terms.add(places.toString());
    }
}
