package outbox.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import outbox.admin.Rewrite;
import outbox.admin.Selection;
import outbox.body.Body;
import outbox.cli.args.Arguments;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.util.Numbers;

/** What {@code amend --exec} does, and what it says. */
final class AmendByCommand {
    private AmendByCommand() {}

    static int run(Arguments arguments, Session session, Selection selection, String script, boolean force) {
        ProcessContext host = session.host;
        try (Rewrite rewrite =
                new Rewrite(session.store, selection, session.config(), force, host.clock(), host.random())) {
            Interruption interruption = new Interruption();
            ShellPipe pipe =
                    new ShellPipe(host, script, interruption, host.err().isTerminal() ? rewrite.count() : 0);
            interruption.catchSignals(host);
            try {
                rewrite.prepare(pipe);
            } finally {
                pipe.clearProgress();
            }
            pipe.stopIfInterrupted();
            String warning = pipe.firstWarning();
            if (warning != null) {
                session.warn(warning);
            }

            Rewrite.Example example = rewrite.example();
            if (example != null && arguments.has(Selectors.DRY_RUN)) {
                show(session.out, "#" + example.id() + " is:", example.before());
                show(session.out, "It would become:", example.after());
            }
            int code = BulkReport.run(arguments, session, rewrite::apply, "amended");
            if (rewrite.sameBodies() > 0) {
                session.say("The command made no difference to " + Numbers.count(rewrite.sameBodies(), "operation")
                        + ", so there the key stays.");
            }
            return code;
        }
    }

    private static void show(Output out, String heading, Body body) {
        out.line(heading);
        new String(body.bytes(), UTF_8).lines().forEach(line -> out.line("  " + line));
    }
}
