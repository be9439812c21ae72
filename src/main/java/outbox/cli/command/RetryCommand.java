package outbox.cli.command;

import java.util.List;
import java.util.Set;
import outbox.admin.Changes;
import outbox.admin.Selection;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Session;
import outbox.model.State;

final class RetryCommand implements Command {
    private static final Flag NEW_KEY =
            Flag.plain("--new-key", "Use a new key, for a server that replays a stored error.");
    private static final Flag FORCE = Flag.plain(
            "--force",
            "Go on despite a superseded write, a key that may have been applied, or a parent that is parked or gone.");

    @Override
    public Usage usage() {
        return new Usage(
                "[ID... | -]",
                "Put parked operations back in line.",
                List.of(
                        "outbox retry 57",
                        "outbox retry --reason exhausted --kind orders",
                        "outbox retry --state delivered --since 2026-03-02T09:00 --until 2026-03-02T11:30"),
                "Each keeps its key and its place in its lane, and gets its attempts afresh. One bad id"
                        + " changes nothing. Filters take parked operations only, unless --state says otherwise. Delivered ones can go again if their kind has keep_delivered.",
                Selectors.with(NEW_KEY, FORCE, Selectors.DRY_RUN, Selectors.ALL, Selectors.KEPT_STATE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Selection selection = Selectors.selection(arguments, Set.of(State.PARKED), session);
        Changes.Retry retry = new Changes.Retry(
                selection, arguments.has(NEW_KEY) ? session.host.random() : null, arguments.has(FORCE));
        return BulkReport.run(arguments, session, selection, retry, "retried");
    }
}
