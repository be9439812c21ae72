package outbox.cli.command;

import java.util.List;
import java.util.Set;
import outbox.admin.Controls;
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
        Set<String> kinds = Selectors.kindsOrAll(arguments);
        session.noteIfNoStore();
        KindNames.noteUnknown(session, arguments.texts(Flag.KIND));

        for (String kind : kinds) {
            resume(kind, session);
        }
        return Exit.OK;
    }

    private static void resume(String kind, Session session) {
        int lifted = Controls.resume(session.store, kind)
                .orElseThrow(() -> Failure.data("all kinds are paused, and only " + session.suggest("resume")
                        + " lifts that; nothing was changed"));
        if (lifted > 0) {
            session.out.line("Resumed " + (kind.isEmpty() ? "all kinds" : kind) + ".");
        } else {
            session.out.line("Nothing was paused" + (kind.isEmpty() ? "" : " for " + kind) + ".");
        }
    }
}
