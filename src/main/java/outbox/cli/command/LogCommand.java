package outbox.cli.command;

import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.session.Session;
import outbox.util.Failure;

final class LogCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage("", "List what happened.", List.of("outbox log"), "", List.of());
    }

    @Override
    public int run(Arguments arguments, Session session) {
        throw Failure.usage("this command is not built yet");
    }
}
