package outbox.cli.command;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CookieJar;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.RequestReader;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.intake.Lines;
import outbox.intake.NewOperation;
import outbox.intake.RoomWait;
import outbox.log.Topic;
import outbox.model.Event;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Numbers;

final class EnqueueCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "[URL]",
                "Store a request, and print its id.",
                List.of(
                        "outbox enqueue https://api.example.com/orders --json @order.json",
                        "outbox enqueue --kind sensor --lines < readings.txt"),
                "It never touches the network. Once the id is printed, the operation survives a kill or a"
                        + " power cut. With a --kind that has a url, URL may be left out or be a /path under it.",
                RequestFlags.with(CurlOptions.Scope.ENQUEUE, RequestFlags.LINES));
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int run(Arguments given, Session session) {
        Arguments arguments = CurlGrammar.withConfigs(given, usage().flags(), session.host);
        StoreConfig config = session.config();
        RequestReader.Parsed parsed = parse(arguments, session, config);
        Printer printer = new Printer(session);
        if (!arguments.has(RequestFlags.LINES)) {
            NewOperation draft = Storing.draft(parsed.options(), parsed.body(), arguments);
            session.caller.shows(Topic.DROPPED);
            printer.stored(List.of(Storing.store(session, draft, config, null, session::warn)));
            return Exit.OK;
        }
        KindNames.noteUnconfigured(arguments.text(RequestFlags.KIND, ""), "", config, session::warn);
        List<CurlData.Piece> pieces = RequestFlags.pieces(arguments, false);
        InputStream in = pieces.isEmpty() ? session.host.in() : CurlData.of(session, config).stream(pieces.get(0));
        // A file can be read again, so its feeder is not kept waiting.
        boolean fromPipe = CurlData.isPipe(pieces.isEmpty() ? null : pieces.get(0), session.host);
        Intake intake = fromPipe ? session.intake().forPatientCaller() : session.intake();
        GroupCommit.Patience patience = fromPipe ? waitingForRoom(session, config) : GroupCommit.Patience.NONE;
        session.caller.shows(Topic.DROPPED, Topic.PARKED);
        session.logBrokenConfig();
        try {
            new Lines(intake, config, parsed.options(), printer, patience).feed(in);
        } catch (IOException e) {
            throw CurlData.unreadable("the lines", e);
        }
        Storing.noteDiscarded(session, printer.skipped);
        if (printer.parked == 0) {
            return Exit.OK;
        }
        session.say(Numbers.count(printer.parked, "bad line") + " parked, and the rest stored. See "
                + session.suggest("list-failed --reason invalid") + ".");
        return Exit.DATA;
    }

    /** A body can be refused as it is read, before its kind is known. */
    private static RequestReader.Parsed parse(Arguments arguments, Session session, StoreConfig config) {
        try {
            return new RequestReader(arguments, CurlData.of(session, config), new CookieJar(session.host), false)
                    .parse(config);
        } catch (Failure e) {
            if (e.type() == Failure.Type.FULL && session.store.exists()) {
                session.log.record(new Event.Refused("", e));
            }
            throw e;
        }
    }

    /** A line that has only had to wait was not refused. */
    private static GroupCommit.Patience waitingForRoom(Session session, StoreConfig config) {
        RoomWait wait = new RoomWait(session.store, config, session::warn);
        return (refused, refusal) -> {
            boolean again = wait.waitsOut(refused, refusal);
            if (!again && refusal.type() != Failure.Type.STORE) {
                session.log.record(new Event.Refused(refused.lane().kind(), refusal));
            }
            return again;
        };
    }

    private static final class Printer implements Lines.Listener {
        /** A pipe may feed it for months. */
        private static final Duration LOOK_EVERY = Duration.ofMinutes(1);

        private final Session session;
        /** The uptime at which to look again whether anything runs; null before the first look. */
        private @Nullable Duration remindAt;

        private long parked;
        private long skipped;

        Printer(Session session) {
            this.session = session;
        }

        @Override
        public void stored(List<EnqueueResult.Stored> operations) {
            StringBuilder ids = new StringBuilder();
            long dropped = 0;
            for (EnqueueResult.Stored stored : operations) {
                ids.append(stored.id()).append('\n');
                dropped += stored.dropped();
            }
            session.out.verbatim(ids.toString());
            session.out.flush();
            Storing.noteDropped(session::warn, dropped);
            Clock clock = session.host.clock();
            if (!operations.isEmpty() && (remindAt == null || clock.hasReached(remindAt))) {
                remindAt = clock.uptime().plus(LOOK_EVERY);
                Storing.remindIfUnattended(
                        session, operations.get(operations.size() - 1).id());
            }
        }

        @Override
        public void droppedZeros(long line) {
            session.warn("line " + line + ": dropped NULs, such as a power cut leaves");
        }

        @Override
        public void skipped() {
            skipped++;
        }

        @Override
        public void parked(long line, long id, String why) {
            parked++;
            session.warn("line " + line + " is parked as #" + id + ": " + why);
        }
    }
}
