package outbox.cli.command;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.Causes;
import outbox.cli.report.Phrases;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Table;
import outbox.model.Filter;
import outbox.model.State;
import outbox.util.Labels;

final class ListFailedCommand implements Command {
    private static final Flag EVERY = Flag.plain("--all", "List every one, also on a terminal.");

    /** With the causes under them, this many fill a small terminal. */
    private static final int ON_ONE_SCREEN = 5;

    /** A list up to this long is printed whole, since scrolling is less trouble than asking again. */
    private static final int FEW = 20;

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "List the parked operations, and why they stopped.",
                List.of("outbox list-failed", "outbox list-failed --status 503 --ids | outbox retry -"),
                "A terminal gets the oldest few, and the errors grouped and counted."
                        + " A pipe gets every one, a line each.",
                Selectors.with(Flag.JSON, Listing.IDS, Flag.REVEAL, EVERY));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Filter filter = Selectors.filter(arguments, Set.of(State.PARKED), session);
        Listing listing = new Listing(arguments, session, filter);
        boolean narrow = session.out.isTerminal() && listing.isForPeople();
        Causes causes = listing.isForPeople() ? Causes.of(session.store, filter) : new Causes(filter, List.of());
        boolean many = narrow && !arguments.has(EVERY) && causes.total() > FEW;
        Table table =
                new Table(session.out, "ID", "KIND", "AGE", "ATTEMPTS", "REASON", "REQUEST", narrow ? "" : "ERROR");
        long printed = listing.print(
                table,
                operation -> {
                    String error = Phrases.error(operation);
                    table.add(
                            String.valueOf(operation.id()),
                            operation.lane().kind(),
                            listing.age(operation),
                            String.valueOf(operation.delivery().attempts()),
                            Labels.of(requireNonNull(operation.delivery().parkedReason())),
                            listing.request(operation),
                            narrow ? "" : error);
                    if (narrow) {
                        table.add(error);
                    }
                },
                many ? ON_ONE_SCREEN : Long.MAX_VALUE);
        if (!listing.isForPeople() || !session.out.isOpen()) {
            return Exit.OK;
        }
        if (printed == 0) {
            if (narrow) {
                session.say("No parked operations to list.");
            }
            return Exit.OK;
        }
        if (causes.total() > printed) {
            session.out.line("... and " + (causes.total() - printed) + " more; --all lists them");
        }
        session.out.flush();
        causes.print(narrow ? session.out : session.host.err(), session);
        return Exit.OK;
    }
}
