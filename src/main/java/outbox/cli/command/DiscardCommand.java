package outbox.cli.command;

import java.util.List;
import java.util.Set;
import outbox.admin.Changes;
import outbox.admin.Queries;
import outbox.admin.Selection;
import outbox.cli.args.Arguments;
import outbox.cli.session.Session;
import outbox.model.Filter;
import outbox.model.State;
import outbox.util.Numbers;

final class DiscardCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "[ID... | -]",
                "Remove parked or pending operations for good.",
                List.of("outbox discard 57", "outbox discard --reason expired --older-than 7d --dry-run"),
                "One in flight is refused, and one bad id changes nothing. Filters take parked operations"
                        + " only, unless --state says otherwise. Of delivered ones it removes the reply, and what keep_delivered has kept. It works on a full disk.",
                Selectors.with(Selectors.DRY_RUN, Selectors.ALL, Selectors.KEPT_STATE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Selection selection = Selectors.selection(arguments, Set.of(State.PARKED), session);
        int code = BulkReport.run(arguments, session, selection, new Changes.Discard(selection), "discarded");
        if (selection.ids() == null && !arguments.has(Selectors.KEPT_STATE)) {
            hintAtPending(session, selection.filter());
        }
        return code;
    }

    private static void hintAtPending(Session session, Filter filter) {
        long pending = Queries.pending(session.store, filter);
        if (pending > 0) {
            session.say("That leaves " + Numbers.count(pending, "pending operation")
                    + ", which only --state pending discards.");
        }
    }
}
