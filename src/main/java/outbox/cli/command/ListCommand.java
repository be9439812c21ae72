package outbox.cli.command;

import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Table;
import outbox.model.Filter;
import outbox.util.Labels;

final class ListCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "",
                "List the operations that are not delivered yet.",
                List.of("outbox list --kind orders", "outbox list --state delivered --json"),
                "Oldest first. Of delivered operations, at least the last 10,000 can be listed.",
                Selectors.with(Flag.JSON, Listing.IDS, Flag.REVEAL, Selectors.STATE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Listing listing = new Listing(arguments, session, Selectors.filter(arguments, Filter.UNFINISHED, session));
        Table table = new Table(session.out, "ID", "KIND", "STATE", "AGE", "ATTEMPTS", "REQUEST");
        long printed = listing.print(
                table,
                operation -> table.add(
                        String.valueOf(operation.id()),
                        operation.lane().kind(),
                        Labels.of(operation.state()),
                        listing.age(operation),
                        String.valueOf(operation.delivery().attempts()),
                        listing.request(operation)
                                + (operation.delivery().unanswered() ? "  (may have been applied)" : "")),
                Long.MAX_VALUE);
        if (printed == 0 && listing.isForPeople() && session.out.isTerminal()) {
            session.say("No operations to list.");
        }
        return Exit.OK;
    }
}
