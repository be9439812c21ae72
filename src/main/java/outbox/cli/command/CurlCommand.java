package outbox.cli.command;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CookieJar;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.Ending;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.Transfer;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.request.Options;
import outbox.store.files.ScratchFile;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

final class CurlCommand implements Command {
    private static final int UNSUPPORTED_PROTOCOL = 1;
    private static final int USAGE = 2;
    private static final int BAD_URL = 3;
    private static final int CANNOT_READ = 26;

    /** curl has no limit, but curl has no backlog to wait behind either. */
    private static final Duration USUAL_WAIT = Duration.ofMinutes(5);

    /** A transfer, with all that it needs from files and from stdin. */
    private record Job(
            Arguments arguments,
            RequestFlags request,
            ReplyFlags shown,
            Transfer transfer,
            @Nullable Body body) {}

    @Override
    public Usage usage() {
        return new Usage(
                "URL...",
                "As curl, and keep the request if it cannot be delivered now.",
                List.of("outbox curl -fsS https://api.example.com/orders --json @order.json"),
                "The options, the output and the exit codes are curl's. A request that stays queued reads as an empty 202, and exits 0. A GET that is saved to a file is a download, and is not kept. An option of curl's that is not listed here either changes nothing, or is refused by name.",
                RequestFlags.with(CurlOptions.Scope.CURL));
    }

    @Override
    public Arguments parse(List<String> words, ProcessContext host) {
        List<Flag> flags = usage().flags();
        flags.addAll(List.of(Flag.STORE, Flag.HELP, Flag.VERSION));
        return CurlGrammar.parse(words, flags, host);
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int failed(List<String> words, int code, Failure.@Nullable Type type) {
        return type == null
                ? code
                : switch (type) {
                    case USAGE -> USAGE;
                    case MISSING -> CANNOT_READ;
                    case BAD_URL -> BAD_URL;
                    case BAD_SCHEME -> UNSUPPORTED_PROTOCOL;
                    default -> code;
                };
    }

    @Override
    public int run(Arguments arguments, Session session) {
        boolean showsErrors = ReplyFlags.showsErrors(arguments);
        Configs.Loaded config = showsErrors ? session.loadConfig() : session.configs.load();
        List<Job> jobs = plan(arguments, session, config.config());
        Sending sending = new Sending(session, config, showsErrors ? session::warn : problem -> {});
        int exit = Exit.OK;
        for (Job job : jobs) {
            try (ScratchFile replyFile = sending.replyFile()) {
                exit = transfer(job, session, config.config(), sending, replyFile);
            }
            if (exit != Exit.OK && arguments.has(CurlOptions.FAIL_EARLY)) {
                break;
            }
        }
        return exit;
    }

    /** All is checked before any is stored. */
    private static List<Job> plan(Arguments whole, Session session, StoreConfig config) {
        CookieJar jar = new CookieJar(session.host);
        List<Job> jobs = new ArrayList<>();
        for (Arguments arguments : CurlGrammar.parts(whole)) {
            RequestFlags request = new RequestFlags(arguments, CurlData.of(session, config), jar, true);
            ReplyFlags shown = new ReplyFlags(arguments, session, jar);
            List<Transfer> transfers = Transfer.all(arguments);
            if (arguments.has(RequestFlags.MOVE)
                    && transfers.stream().map(Transfer::upload).distinct().count() < transfers.size()) {
                throw Failure.usage("--move cannot take one file to several URLs");
            }
            for (Transfer transfer : transfers) {
                Body body = request.body(transfer);
                request.parse(config, transfer, body).draft(body);
                // A file that several share must be copied into the store, and not moved.
                jobs.add(new Job(
                        arguments,
                        request,
                        shown,
                        transfer,
                        body == null || transfers.size() == 1 || body instanceof SourceFile
                                ? body
                                : body.slice(0, body.length())));
            }
        }
        return jobs;
    }

    private static int transfer(Job job, Session session, StoreConfig config, Sending sending, ScratchFile replyFile) {
        Arguments arguments = job.arguments;
        boolean showsErrors = ReplyFlags.showsErrors(arguments);
        // Again, for the cookies that earlier replies have set.
        EnqueueOptions options = job.request.parse(config, job.transfer, job.body);
        Duration began = session.host.clock().uptime();
        Ending ending;
        int otherwise = Exit.OK;
        if (isDownload(job, options, session)) {
            ending = sending.download(options, Sending.maxTime(arguments, Duration.ZERO), replyFile, arguments);
            if (ending.exit() != Exit.OK && showsErrors) {
                session.warn("(" + ending.exit() + ") " + ending.error());
            }
        } else {
            Sending.Result result = sending.send(
                    Storing.draft(options, job.body, arguments), Sending.maxTime(arguments, USUAL_WAIT), replyFile);
            ending = result.ending(options.content(), arguments, options.settings());
            otherwise = result.reply().cut() && !result.reply().heads().isEmpty() ? Ending.PARTIAL : Exit.OK;
            if (result.operation() == null && (result.hindered() ? showsErrors : !ReplyFlags.isSilent(arguments))) {
                session.warn(result.note());
            } else if (result.parked() && showsErrors) {
                sending.noteParked(requireNonNull(result.operation()));
            } else {
                sending.noteIfCut(result.reply());
            }
        }
        int exit = job.shown.show(
                job.transfer,
                ending,
                job.shown.wantsBody(ending),
                session.host.clock().uptime().minus(began));
        return exit != Exit.OK ? exit : otherwise;
    }

    private static boolean isDownload(Job job, EnqueueOptions options, Session session) {
        String output = job.transfer.output();
        if (output == null
                || output.startsWith("/dev/")
                || job.body != null
                || options.content().options().has(Options.Name.AFTER)
                || !options.content().method().equals("GET")
                || !options.settings().endpoint().exec().isEmpty()) {
            return false;
        }
        Path file = session.host.directory().resolve(output);
        return !Files.exists(file) || Files.isRegularFile(file);
    }
}
