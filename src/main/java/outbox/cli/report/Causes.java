package outbox.cli.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Table;
import outbox.cli.terminal.Terminal;
import outbox.model.Filter;
import outbox.model.Reason;
import outbox.store.Operations;
import outbox.store.Store;
import outbox.util.Labels;

/** Parked operations, grouped by what stopped them. Errors that differ only in a number or an id count as one. */
public final class Causes {
    private static final int SHOWN = 5;

    /** Bounds memory where every error is different. */
    private static final int MOST_GROUPS = 500;

    private static final class Group {
        final Operations.Cause example;
        long count;

        Group(Operations.Cause example) {
            this.example = example;
        }
    }

    private final Map<String, Group> groups = new LinkedHashMap<>();
    private final Filter filter;
    private long total;

    private Causes(Filter filter) {
        this.filter = filter;
    }

    public static Causes of(Store store, Filter filter) {
        return store.read(transaction -> {
            Causes causes = new Causes(filter);
            transaction.operations().eachCause(filter, causes::add);
            return causes;
        });
    }

    public long total() {
        return total;
    }

    public void print(Output out, Session session) {
        List<Group> largest = new ArrayList<>(groups.values());
        largest.sort((a, b) -> Long.compare(b.count, a.count));
        if (largest.isEmpty()) {
            return;
        }
        out.line("");
        Table table = new Table(out, "PARKED", "REASON", "SUCH AS", "ERROR");
        long rest = total;
        for (Group group : largest.subList(0, Math.min(SHOWN, largest.size()))) {
            table.add(
                    String.valueOf(group.count),
                    Labels.of(group.example.reason()),
                    "#" + group.example.id(),
                    group.example.error());
            rest -= group.count;
        }
        if (rest > 0) {
            table.add(String.valueOf(rest), "", "", "with other errors");
        }
        table.print();
        Operations.Cause top = largest.get(0).example;
        if (total == 1) {
            out.sentence(Phrases.whatNext(session, top.id()));
            return;
        }
        String which = option("--kind", filter.kind())
                + option("--group", filter.group())
                + option("--reason", Labels.of(top.reason()))
                + option("--status", top.reason() == Reason.REJECTED ? top.status() : null);
        out.sentence(total + " parked in all. Look at one with " + session.suggest("show " + top.id())
                + ". Once the cause is mended, " + session.suggest("retry" + which)
                + "; amend and discard take the same filters.");
    }

    private static String option(String flag, @Nullable Object value) {
        return value == null ? "" : " " + flag + " " + Terminal.shellWord(value.toString());
    }

    private void add(Operations.Cause cause) {
        String coarse = Labels.of(cause.reason()) + " " + cause.status();
        String fine = coarse + " " + shape(cause.error());
        groups.computeIfAbsent(
                        groups.size() < MOST_GROUPS || groups.containsKey(fine) ? fine : coarse,
                        any -> new Group(cause))
                .count++;
        total++;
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
