package outbox.cli.command;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.gateway.Gateways;
import outbox.service.Machine;
import outbox.service.Service;
import outbox.util.Failure;

final class ServiceCommand implements Command {
    private static final Flag CRON = Flag.plain("--cron", "Use the crontab, even where there is systemd.");
    private static final Flag WATCH =
            Flag.plain("--watch", "Have cron keep a resident runner going, as systemd always does.");
    private static final Flag PRINT = Flag.plain("--print", "Show the unit or the line, and change nothing.");

    @Override
    public Usage usage() {
        return new Usage(
                "install|remove",
                "Make the queue drain by itself.",
                List.of("outbox service install", "outbox service install --cron --print", "outbox service remove"),
                "install has this store's queue sent from now on, also after a reboot: by a systemd unit where that"
                        + " runs with nobody logged in, and otherwise by a line in the crontab. It can be repeated, and"
                        + " remove undoes it. The runner reads its variables from outbox.env in the store. It exits 78"
                        + " if it could use neither systemd nor cron.",
                List.of(CRON, WATCH, PRINT));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        boolean install = arguments.operands().equals(List.of("install"));
        if (!install && !arguments.operands().equals(List.of("remove"))) {
            throw Failure.usage("say either install or remove");
        }
        boolean resident = arguments.has(WATCH) || (install && hasGateway(session));
        Service.Choices choices = new Service.Choices(arguments.has(CRON), resident, arguments.has(PRINT));
        Machine machine = Machine.here(session.host.environment());
        try {
            Service service =
                    Service.of(machine, session.store.folder().path(), launcher(), choices, new Printer(session));
            if (install) {
                service.install(session::config);
            } else {
                service.remove();
            }
        } catch (IOException e) {
            String file = e instanceof FileSystemException named ? named.getFile() + ": " : "";
            throw Failure.config("cannot " + arguments.operands().get(0) + " the service: " + file + Failure.cause(e));
        }
        return Exit.OK;
    }

    private static boolean hasGateway(Session session) {
        try {
            return Gateways.areIn(session.configs.load().config());
        } catch (Failure unreadable) {
            // The installation says so, once it has checked who is asking.
            return false;
        }
    }

    /** As it was called, since a link such as /usr/local/bin/outbox outlasts the release that it points to. */
    private static Path launcher() {
        String called = System.getProperty("outbox.launcher");
        if (called != null) {
            return Path.of(called);
        }
        Path lib = Path.of(System.getProperty("outbox.lib", "")).toAbsolutePath();
        for (String beside : List.of("../../bin/outbox", "../../scripts/outbox")) {
            if (Files.isExecutable(lib.resolve(beside))) {
                return lib.resolve(beside);
            }
        }
        throw Failure.usage("a service needs the outbox launcher, so call that in place of java -jar");
    }

    private record Printer(Session session) implements Service.Report {
        @Override
        public void done(String sentence) {
            session.out.sentence(sentence);
        }

        @Override
        public void warn(String sentence) {
            session.warn(sentence);
        }

        @Override
        public void show(String text) {
            session.out.verbatim(text);
        }
    }
}
