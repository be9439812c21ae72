package outbox.cli.command;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.Ending;
import outbox.cli.curl.KeepFlags;
import outbox.cli.curl.Questions;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.QueuedReply;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.log.Topic;
import outbox.store.files.ScratchFile;
import outbox.util.Failure;

/** Runs a command line of {@code outbox curl} that has something to keep. */
final class Kept {
    /** curl has no limit, but curl has no backlog to wait behind either. */
    private static final Duration USUAL_WAIT = Duration.ofMinutes(5);

    private final Session session;
    private final StoreConfig config;
    private final Arguments whole;
    private final Questions.Found questions;
    private final Interruption interruption = new Interruption();
    private final Sending sending;
    private final Unkept unkept;

    Kept(Session session, Configs.Loaded loaded, CurlGrammar.Parsed line, Questions.Found questions) {
        this.session = session;
        this.questions = questions;
        config = loaded.config();
        whole = line.arguments();
        sending = new Sending(
                session, loaded, interruption, ReplyFlags.showsErrors(whole) ? session::warn : problem -> {});
        unkept = new Unkept(session, loaded, line, interruption);
    }

    int run() {
        List<CurlJob> jobs;
        try {
            jobs = CurlJob.all(whole, session, config, CurlData.of(session, config));
            jobs.forEach(this::check);
        } catch (Failure refusal) {
            return unkept.sendInstead(refusal);
        }
        interruption.catchSignals(session.host);
        if (ReplyFlags.showsErrors(whole)) {
            session.caller.shows(Topic.PARKED, Topic.DROPPED);
        }
        return CurlJob.runAll(jobs, whole, job -> run(job, jobs.size() == 1));
    }

    /** Refuses what would be refused later, when earlier requests have already been stored. */
    private void check(CurlJob job) {
        if (!job.isAmong(questions)) {
            KeepFlags.queuedReply(job.arguments(), job.draft().config());
        }
    }

    private int run(CurlJob job, boolean alone) {
        if (job.isAmong(questions)) {
            return unkept.ask(job);
        }
        Duration began = session.host.clock().uptime();
        EnqueueOptions options = job.options();
        EnqueueResult.Stored stored = null;
        try (ScratchFile replyFile = sending.replyFile()) {
            Duration maxTime = Sending.maxTime(job.arguments(), USUAL_WAIT);
            stored = sending.store(job.draft(), replyFile);
            return show(job, options, sending.await(stored, maxTime, replyFile), began);
        } catch (Failure failure) {
            if (stored != null || interruption.hasHappened()) {
                throw failure;
            }
            return alone ? unkept.sendInstead(failure) : unkept.sendInstead(failure, job);
        }
    }

    private int show(CurlJob job, EnqueueOptions options, Sending.Result result, Duration began) {
        Arguments arguments = job.arguments();
        boolean showsErrors = ReplyFlags.showsErrors(arguments);
        if (result.operation() == null && (result.hindered() ? showsErrors : !ReplyFlags.isSilent(arguments))) {
            session.warn(result.note());
        } else if (result.parked() && showsErrors) {
            sending.noteParked(requireNonNull(result.operation()));
        } else {
            sending.noteIfCut(result.reply());
        }
        QueuedReply standIn = KeepFlags.queuedReply(arguments, options.settings());
        Ending ending = result.ending(options.content(), arguments, options.settings(), standIn);
        int exit = job.show(ending, session.host.clock().uptime().minus(began));
        boolean brokeOff = result.reply().cut() && !result.reply().heads().isEmpty();
        return exit == Exit.OK && brokeOff ? Ending.PARTIAL : exit;
    }
}
