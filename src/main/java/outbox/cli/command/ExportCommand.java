package outbox.cli.command;

import java.util.List;
import outbox.admin.Exporter;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.model.Filter;

final class ExportCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Write undelivered operations as JSON Lines.",
                List.of("outbox export > queue.jsonl"),
                "Keys, bodies and secrets are all in it, unmasked. The store is left as it is.",
                Selectors.with(Selectors.UNFINISHED_STATE, Flag.plain("--json", "It always is; changes nothing.")));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Filter filter = Selectors.filter(arguments, Filter.UNFINISHED, session);

        session.noteIfNoStore();
        session.store.catchUp();
        new Exporter(session.store, session.configs, session.out).write(filter, session.out::isOpen);
        return Exit.OK;
    }
}
