package outbox.cli;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import outbox.config.StoreConfig;
import outbox.intake.CurlData;
import outbox.intake.Lines;
import outbox.intake.Verdict;
import outbox.util.Units;

final class EnqueueCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "[URL]",
                "Store a request, and print its id.",
                List.of(
                        "outbox enqueue https://api.example.com/orders --json @order.json",
                        "tail -f readings | outbox enqueue --kind sensor --lines"),
                "It never touches the network. Once the id is printed, the operation survives a kill or a"
                        + " power cut. With a --kind that has a url, URL may be left out or be a /path under it.",
                RequestFlags.with(
                        RequestFlags.LINES,
                        Flag.plain("-f --fail", "For curl's sake; changes nothing."),
                        Flag.valued("-m --max-time", "DURATION", "For curl's sake; changes nothing.")));
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int run(Arguments arguments, Session session) {
        StoreConfig config = session.configFile.read();
        RequestFlags flags = new RequestFlags(arguments, session.data());
        RequestFlags.Parsed parsed = flags.parse(config, null);
        Printer printer = new Printer(session);
        if (!arguments.has(RequestFlags.LINES)) {
            printer.stored(List.of(session.intake().admit(parsed.template().draft(parsed.body()), config)));
            return Exit.OK;
        }
        InputStream in = flags.pieces().isEmpty()
                ? session.host.in()
                : session.data().stream(flags.pieces().get(0));
        try {
            new Lines(session.intake(), config, parsed.template(), printer).feed(in);
        } catch (IOException e) {
            throw CurlData.unreadable("the lines", e);
        }
        if (printer.parked == 0) {
            return Exit.OK;
        }
        session.say(Units.count(printer.parked, "bad line") + " parked, and the rest stored. See "
                + session.suggest("list-failed --reason invalid") + ".");
        return Exit.DATA;
    }

    static void noteDropped(Session session, long dropped) {
        if (dropped > 0) {
            session.warn("dropped the oldest " + Units.count(dropped, "operation")
                    + " to make room, as overflow = \"drop-oldest\" asks");
        }
    }

    private static final class Printer implements Lines.Listener {
        private final Session session;
        private long parked;

        Printer(Session session) {
            this.session = session;
        }

        @Override
        public void stored(List<Verdict.Stored> operations) {
            StringBuilder ids = new StringBuilder();
            long dropped = 0;
            for (Verdict.Stored stored : operations) {
                ids.append(stored.id()).append('\n');
                dropped += stored.dropped();
            }
            session.out.verbatim(ids.toString());
            session.out.flush();
            noteDropped(session, dropped);
        }

        @Override
        public void parked(long line, long id, String why) {
            parked++;
            session.warn("line " + line + " is parked as #" + id + ": " + why);
        }
    }
}
