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
import outbox.cli.curl.RequestReader;
import outbox.cli.curl.Transfer;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.NewOperation;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** One transfer of {@code outbox curl}, with all that it needs from files and from stdin. */
final class CurlJob {
    /** What the transfers between two uses of {@code --next} share. The first part's {@code number} is zero. */
    private record Part(
            int number,
            Arguments arguments,
            RequestReader request,
            ReplyFlags shown,
            CookieJar jar,
            StoreConfig config) {}

    private final Part part;
    private final Transfer transfer;
    private final @Nullable Body body;

    private @Nullable EnqueueOptions options;
    private @Nullable NewOperation draft;
    private int cookiesWhenParsed;

    private CurlJob(Part part, Transfer transfer, @Nullable Body body) {
        this.part = part;
        this.transfer = transfer;
        this.body = body;
    }

    /** Reads and checks all of a command line, before anything is stored or sent. */
    static List<CurlJob> all(Arguments whole, Session session, StoreConfig config, CurlData data) {
        CookieJar jar = new CookieJar(session.host);
        List<Arguments> parts = CurlGrammar.parts(whole);
        List<CurlJob> jobs = new ArrayList<>();
        for (int number = 0; number < parts.size(); number++) {
            Arguments arguments = parts.get(number);
            RequestReader request = new RequestReader(arguments, data, jar, true);
            ReplyFlags shown = new ReplyFlags(arguments, session, jar);
            jobs.addAll(of(new Part(number, arguments, request, shown, jar, config)));
        }
        return jobs;
    }

    private static List<CurlJob> of(Part part) {
        List<Transfer> transfers = Transfer.all(part.arguments);
        if (part.arguments.has(RequestFlags.MOVE)
                && transfers.stream().map(Transfer::upload).distinct().count() < transfers.size()) {
            throw Failure.usage("--move cannot take one file to several URLs");
        }
        List<CurlJob> jobs = new ArrayList<>();
        for (Transfer transfer : transfers) {
            Body body = part.request.body(transfer);
            if (body != null && transfers.size() > 1 && !(body instanceof SourceFile)) {
                // A file that several share must be copied into the store, and not moved.
                body = body.slice(0, body.length());
            }
            CurlJob job = new CurlJob(part, transfer, body);
            job.parse();
            jobs.add(job);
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

    Arguments arguments() {
        return part.arguments;
    }

    String url() {
        return transfer.url();
    }

    boolean isAmong(Questions.Found questions) {
        return questions.has(part.number, transfer.position());
    }

    /** The request. It is parsed again only if a reply has set a cookie meanwhile. */
    EnqueueOptions options() {
        return options != null && cookiesWhenParsed == part.jar.learned() ? options : parse();
    }

    /** The operation to store. Refuses a body that its kind does not take. */
    NewOperation draft() {
        EnqueueOptions current = options();
        if (draft == null) {
            draft = Storing.draft(current, body, part.arguments);
        }
        return draft;
    }

    /** Prints what curl would, and returns its exit code. */
    int show(Ending ending, Duration took) {
        return part.shown.show(transfer, ending, part.shown.wantsBody(ending), took);
    }

    private EnqueueOptions parse() {
        options = part.request.parse(part.config, transfer, body);
        cookiesWhenParsed = part.jar.learned();
        draft = null;
        return options;
    }
}
