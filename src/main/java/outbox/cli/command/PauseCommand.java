package outbox.cli.command;

import java.util.List;
import outbox.admin.Controls;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Terminal;

final class PauseCommand implements Command {
    private static final Flag INTAKE = Flag.plain("--intake", "Refuse new operations too, with exit 77.");

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Stop sending, until resume.",
                List.of("outbox pause --kind photos", "outbox pause --intake"),
                "A request already in flight finishes. The pause is stored, and no flag of `outbox run` overrides it.",
                List.of(Flag.KIND, INTAKE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        KindNames.noteUnknown(session, arguments.texts(Flag.KIND));
        for (String kind : Selectors.kindsOrAll(arguments)) {
            pause(kind, arguments.has(INTAKE), session);
        }
        return Exit.OK;
    }

    private static void pause(String kind, boolean closeIntake, Session session) {
        boolean intake = Controls.pause(session.store, kind, closeIntake);
        session.out.sentence("Paused " + (intake ? "sending and intake" : "sending") + " for "
                + (kind.isEmpty() ? "all kinds" : kind) + ", until "
                + session.suggest(kind.isEmpty() ? "resume" : "resume --kind " + Terminal.shellWord(kind)) + ".");
    }
}
