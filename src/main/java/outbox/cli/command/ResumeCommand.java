package outbox.cli.command;

import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.util.Failure;

final class ResumeCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Lift a pause.",
                List.of("outbox resume"),
                "Without --kind it lifts every pause, of sending and of intake.",
                List.of(Flag.KIND));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        String kind = arguments.text(Flag.KIND);
        if ("".equals(kind)) {
            throw Failure.usage("--kind is empty");
        }
        session.noteIfNoStore();
        int lifted = session.store.write(transaction -> {
            if (kind != null && transaction.switches().pauses().stopSending("")) {
                throw Failure.data("all kinds are paused, and only " + session.suggest("resume")
                        + " lifts that; nothing was changed");
            }
            return transaction.switches().resume(kind);
        });
        session.out.line(lifted == 0 ? "Nothing was paused." : "Resumed " + (kind == null ? "all kinds" : kind) + ".");
        return Exit.OK;
    }
}
