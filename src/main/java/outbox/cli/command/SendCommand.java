package outbox.cli.command;

import java.time.Duration;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CookieJar;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.RequestReader;
import outbox.cli.curl.Transfer;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.QueuedReply;
import outbox.intake.NewOperation;
import outbox.log.Topic;
import outbox.model.Operation;
import outbox.store.files.ScratchFile;

final class SendCommand implements Command {

    private static final Flag REQUIRE =
            Flag.plain("--require-delivery", "Exit 75 in place of 0 if it is still queued.");

    private static final Duration USUAL_WAIT = Duration.ofSeconds(30);

    @Override
    public Usage usage() {
        return new Usage(
                "[URL]",
                "Store a request, try it now, and print the reply.",
                List.of("outbox send -fsS https://api.example.com/orders --json @order.json"),
                "Earlier operations of its lane go first. If it cannot be delivered within 30s, or -m, it stays queued for"
                        + " `outbox run`, and the exit code is still 0, so that no script sends it"
                        + " twice. It is 1 if the operation parked.",
                RequestFlags.with(CurlOptions.Scope.SEND, REQUIRE));
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int run(Arguments given, Session session) {
        Arguments arguments = CurlGrammar.withConfigs(given, usage().flags(), session.host);
        Configs.Loaded config = session.loadConfig();
        Duration maxTime = Sending.maxTime(arguments, USUAL_WAIT);
        CookieJar jar = new CookieJar(session.host);
        ReplyFlags shown = new ReplyFlags(arguments, session, jar);
        Transfer transfer = Transfer.only(arguments);
        shown.checkWritable(transfer);
        RequestReader.Parsed parsed =
                new RequestReader(arguments, CurlData.of(session, config.config()), jar, false).parse(config.config());
        NewOperation draft = Storing.draft(parsed.options(), parsed.body(), arguments);

        Duration began = session.host.clock().uptime();
        Interruption interruption = new Interruption();
        interruption.catchSignals(session.host);
        session.caller.shows(Topic.PARKED, Topic.DROPPED);
        Sending sending = new Sending(session, config, interruption, session::warn);
        ScratchFile replyFile = sending.replyFile();
        Sending.Result result = sending.await(sending.store(draft, replyFile), maxTime, replyFile);
        Operation operation = result.operation();
        boolean body = operation != null && !(result.parked() && arguments.has(CurlOptions.FAIL));
        shown.show(
                transfer,
                result.ending(draft.operation().content(), arguments, draft.config(), QueuedReply.DEFAULT),
                body,
                session.host.clock().uptime().minus(began));
        sending.noteIfCut(result.reply());
        if (operation == null) {
            session.warn(result.note());
            return arguments.has(REQUIRE) ? Exit.WAITING : Exit.OK;
        }
        if (result.parked()) {
            sending.noteParked(operation);
        }
        return result.parked() ? Exit.PARKED : Exit.OK;
    }
}
