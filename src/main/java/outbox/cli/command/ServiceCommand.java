package outbox.cli.command;

import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.session.Session;
import outbox.util.Failure;

final class ServiceCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage("", "Make the queue drain by itself.", List.of("outbox service"), "", List.of());
    }

    @Override
    public int run(Arguments arguments, Session session) {
        throw Failure.usage("this command is not built yet");
    }
}
