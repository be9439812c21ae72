package outbox.cli.report;

import java.util.List;
import java.util.Set;
import outbox.admin.ParkedGroups;
import outbox.admin.Queries;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Table;
import outbox.cli.terminal.Terminal;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.store.Store;
import outbox.util.Labels;

/** What stopped the parked operations, as a table with the commands to type next. */
public record Causes(Filter filter, List<ParkedGroups.Group> groups) {
    private static final int SHOWN = 5;

    public static Causes of(Store store, Filter filter) {
        return new Causes(filter, ParkedGroups.of(store, filter));
    }

    public long total() {
        return groups.stream().mapToLong(ParkedGroups.Group::count).sum();
    }

    public void print(Output out, Session session) {
        if (groups.isEmpty()) {
            return;
        }
        out.line("");
        Table table = new Table(out, "PARKED", "REASON", "SELECT WITH", "ERROR");
        long rest = total();
        for (ParkedGroups.Group group : groups.subList(0, Math.min(SHOWN, groups.size()))) {
            table.add(
                    String.valueOf(group.count()),
                    Labels.of(group.reason()),
                    group.mixed() ? "" : "--like " + group.id(),
                    group.mixed() ? "various, such as " + group.error() : group.error());
            rest -= group.count();
        }
        if (rest > 0) {
            table.add(String.valueOf(rest), "", "", "with other errors");
        }
        table.print();
        for (Queries.Entry example : Queries.withId(session.store, groups.get(0).id())) {
            out.sentence(whatNext(example.operation(), session));
        }
    }

    /** {@code example} is of the largest group. */
    private String whatNext(Operation example, Session session) {
        if (total() == 1) {
            return Phrases.whatNext(session, example);
        }
        String look = total() + " parked in all. Look at one with " + session.suggest("show " + example.id()) + ". ";
        String which = options("--kind", filter.kinds())
                + options("--group", filter.groups())
                + options("--match", filter.search().texts())
                + "--like " + example.id();
        if (Phrases.hasLostItsReply(example)) {
            return look + Phrases.discardOnly(session, which);
        }
        return look + "Once the cause is mended, " + session.suggest("retry " + which)
                + "; amend and discard take the same filters.";
    }

    private static String options(String flag, Set<String> values) {
        StringBuilder words = new StringBuilder();
        for (String value : values) {
            words.append(flag).append(' ').append(Terminal.shellWord(value)).append(' ');
        }
        return words.toString();
    }
}
