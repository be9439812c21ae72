package outbox.cli.command;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CookieJar;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.Ending;
import outbox.cli.curl.Questions;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.Transfer;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** One transfer of {@code outbox curl}, with all that it needs from files and from stdin. */
record CurlJob(
        Arguments arguments,
        RequestFlags request,
        ReplyFlags shown,
        Transfer transfer,
        @Nullable Body body,
        boolean isQuestion) {
    /** Reads and checks all of a command line, before anything is stored or sent. */
    static List<CurlJob> all(Arguments whole, Session session, StoreConfig config, CurlData data) {
        CookieJar jar = new CookieJar(session.host);
        List<CurlJob> jobs = new ArrayList<>();
        for (Arguments arguments : CurlGrammar.parts(whole)) {
            // First, since the rule may look at the start of a pipe.
            List<Boolean> questions = new Questions(arguments, session.host).ofEachUrl();
            RequestFlags request = new RequestFlags(arguments, data, jar, true);
            ReplyFlags shown = new ReplyFlags(arguments, session, jar);
            List<Transfer> transfers = Transfer.all(arguments);
            if (arguments.has(RequestFlags.MOVE)
                    && transfers.stream().map(Transfer::upload).distinct().count() < transfers.size()) {
                throw Failure.usage("--move cannot take one file to several URLs");
            }
            for (Transfer transfer : transfers) {
                Body body = request.body(transfer);
                if (body != null && transfers.size() > 1 && !(body instanceof SourceFile)) {
                    // A file that several share must be copied into the store, and not moved.
                    body = body.slice(0, body.length());
                }
                request.parse(config, transfer, body);
                jobs.add(new CurlJob(arguments, request, shown, transfer, body, questions.get(transfer.position())));
            }
        }
        return jobs;
    }

    /** Returns the exit code of the last that was run. */
    static int runAll(List<CurlJob> jobs, Arguments whole, ToIntFunction<CurlJob> runner) {
        int exit = Exit.OK;
        for (CurlJob job : jobs) {
            exit = runner.applyAsInt(job);
            if (exit != Exit.OK && whole.has(CurlOptions.FAIL_EARLY)) {
                break;
            }
        }
        return exit;
    }

    /** Worked out anew each time, for the cookies that earlier replies have set. */
    EnqueueOptions options(StoreConfig config) {
        return request.parse(config, transfer, body);
    }

    /** Prints what curl would, and returns its exit code. */
    int show(Ending ending, Duration took) {
        return shown.show(transfer, ending, shown.wantsBody(ending), took);
    }
}
