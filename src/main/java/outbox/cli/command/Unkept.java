package outbox.cli.command;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import outbox.admin.Queries;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.Ending;
import outbox.cli.curl.Questions;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.SystemCurl;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.Endpoint;
import outbox.config.OnReply;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Failure;

/**
 * Sends what {@code outbox curl} does not keep: questions, and requests that cannot be stored. curl itself gets the
 * command line where it can. Otherwise outbox makes each request once.
 */
final class Unkept {
    /** curl's exit codes for a wrong option and for a reader that has seen enough. Neither is a lost request. */
    private static final Set<Integer> NO_LOSS = Set.of(Exit.OK, 2, 23);

    private final Session session;
    private final Configs.Loaded config;
    private final CurlGrammar.Parsed line;
    private final Interruption interruption;

    Unkept(Session session, Configs.Loaded config, CurlGrammar.Parsed line, Interruption interruption) {
        this.session = session;
        this.config = config;
        this.line = line;
        this.interruption = interruption;
    }

    /** For a command line that has only questions. */
    int ask() {
        int exit = sendAll();
        for (Arguments part : CurlGrammar.parts(line.arguments())) {
            noteIfReportIsLost(part, exit);
        }
        return exit;
    }

    /** For a question on one command line with a write. */
    int ask(CurlJob job) {
        int exit = send(job);
        noteIfReportIsLost(job.arguments(), exit);
        return exit;
    }

    /**
     * For a command line of which nothing is stored. Throws {@code refusal} unless all of it may go without the queue.
     */
    int sendInstead(Failure refusal) {
        List<Arguments> parts = CurlGrammar.parts(line.arguments());
        boolean skipsOnReply = false;
        for (Arguments part : parts) {
            for (String url : RequestFlags.urls(part)) {
                checkMayBypass(part, url, refusal);
                skipsOnReply |= hasOnReply(part, url);
            }
        }
        return noteNotStored(parts.get(0), RequestFlags.urls(parts.get(0)).get(0), refusal, skipsOnReply, sendAll());
    }

    int sendInstead(Failure refusal, CurlJob job) {
        checkMayBypass(job.arguments(), job.url(), refusal);
        boolean skipsOnReply = hasOnReply(job.arguments(), job.url());
        return noteNotStored(job.arguments(), job.url(), refusal, skipsOnReply, send(job));
    }

    private boolean hasOnReply(Arguments part, String url) {
        return config.config().of(kindOf(part, url)).features().get(OnReply.class) != null;
    }

    private void checkMayBypass(Arguments part, String url, Failure refusal) {
        boolean lacksRoom = Set.of(Failure.Type.FULL, Failure.Type.TOO_LARGE, Failure.Type.STORE)
                .contains(refusal.type());
        if (!lacksRoom || RequestFlags.follows(part)) {
            throw refusal;
        }
        Lane lane = RequestFlags.laneOf(part, url);
        if (config.config().needsTheQueue(lane.kind()) || mustWait(lane)) {
            throw refusal;
        }
    }

    private boolean mustWait(Lane lane) {
        try {
            return Queries.wouldWait(session.store, lane, config.config().of(lane.kind()));
        } catch (Failure unusable) {
            // Nothing of such a store is going to be sent soon, so there is no order to keep.
            return false;
        }
    }

    private int sendAll() {
        Optional<SystemCurl> curl =
                needsConfig() || !line.suitsCurl() ? Optional.empty() : SystemCurl.find(session.host);
        if (curl.isPresent()) {
            interruption.ends(curl.get()::stop);
            OptionalInt exit = curl.get().run(line.forCurl(), line.arguments());
            if (exit.isPresent()) {
                return exit.getAsInt();
            }
        }
        session.host.inputs().rewind();
        List<CurlJob> jobs = CurlJob.all(line.arguments(), session, config.config(), CurlData.unlimited(session));
        return CurlJob.runAll(jobs, line.arguments(), this::send);
    }

    /** Whether a kind gives one of the requests its address, or something that lets it in. */
    private boolean needsConfig() {
        for (Arguments part : CurlGrammar.parts(line.arguments())) {
            for (String url : RequestFlags.urls(part)) {
                if (Url.isRelative(url) ? part.has(RequestFlags.KIND) : hasAccessFromConfig(part, url)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean hasAccessFromConfig(Arguments part, String url) {
        String kind = kindOf(part, url);
        Endpoint endpoint = config.config().of(kind).endpoint();
        if (config.config().kinds().containsKey(kind)) {
            return !endpoint.access().equals(Endpoint.Access.NONE);
        }
        return !endpoint.tls().equals(Endpoint.Tls.SYSTEM) || (endpoint.url() != null && endpoint.hasCredentials());
    }

    private int send(CurlJob job) {
        config.checkMaySend();
        Duration began = session.host.clock().uptime();
        try (SingleAttempt attempt = new SingleAttempt(session, interruption)) {
            Ending ending = attempt.make(job.options(), job.arguments());
            if (ending.exit() != Exit.OK && ReplyFlags.showsErrors(job.arguments())) {
                session.warn("(" + ending.exit() + ") " + ending.error());
            }
            return job.show(ending, session.host.clock().uptime().minus(began));
        }
    }

    /** A device that reports by GET looks like a question if its script reads the answer. */
    private void noteIfReportIsLost(Arguments part, int exit) {
        Optional<String> url =
                NO_LOSS.contains(exit) ? Optional.empty() : new Questions(part, session.host).possibleReport();
        if (url.isEmpty()) {
            return;
        }
        String why = "failed with exit " + exit
                + ", and was not kept, since it is a question. If it reports data, add --keep.";
        if (ReplyFlags.showsErrors(part)) {
            session.warn("GET " + Secrets.maskUrl(url.get()) + " " + why);
        }
        session.log.record(new Event.NotKept(kindOf(part, url.get()), "GET", url.get(), why));
    }

    private int noteNotStored(Arguments part, String url, Failure refusal, boolean skipsOnReply, int exit) {
        String what = refusal.sentence().replaceFirst("\\.$", "") + ". It was sent once without being kept"
                + (exit == Exit.OK ? "" : ", which failed with exit " + exit)
                + (line.arguments().has(RequestFlags.MOVE) ? ", and its file stays in its place." : ".")
                + (skipsOnReply ? " The kind's on_reply does not get its reply." : "");
        session.warn(what);
        session.log.record(new Event.NotKept(
                kindOf(part, url), RequestFlags.method(part, part.has(CurlOptions.UPLOAD)), url, what));
        return exit;
    }

    private static String kindOf(Arguments part, String url) {
        try {
            return RequestFlags.laneOf(part, url).kind();
        } catch (Failure onlyForCurl) {
            // Such as ftp://, for which no kind is named.
            return "";
        }
    }
}
