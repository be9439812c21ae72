package outbox.cli.command;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.Ending;
import outbox.cli.report.Phrases;
import outbox.cli.session.Configs;
import outbox.cli.session.Session;
import outbox.config.KindConfig;
import outbox.config.QueuedReply;
import outbox.intake.EnqueueResult;
import outbox.intake.NewOperation;
import outbox.model.Cause;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.runner.ReplyWaiter;
import outbox.store.files.ScratchFile;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Sizes;

/** What {@code send} and {@code curl} share: store an operation, try it now, and see how it stands. */
final class Sending {
    /**
     * @param operation null while it is queued, and otherwise delivered or parked
     * @param cause why it got no reply, if it is parked without one
     * @param note what to say of one that is queued
     * @param hindered it is queued because the store failed
     */
    record Result(long id, @Nullable Operation operation, RawReply reply, Cause cause, String note, boolean hindered) {
        static Result queued(long id, String note) {
            return new Result(id, null, RawReply.NONE, Cause.OTHER, note, false);
        }

        boolean parked() {
            return operation != null && operation.state() == State.PARKED;
        }

        Ending ending(Content sent, Arguments arguments, KindConfig config, QueuedReply standIn) {
            if (operation == null) {
                return Ending.queued(sent, id, standIn, arguments);
            }
            if (!config.endpoint().exec().isEmpty()) {
                // A command's exit code is no status.
                return Ending.answered(sent, parked() ? 400 : 200, reply, arguments);
            }
            Integer status = operation.delivery().lastStatus();
            return status == null
                    ? Ending.failed(sent, cause, Phrases.error(operation))
                    : Ending.answered(sent, status, reply, arguments);
        }
    }

    private final Session session;
    private final Configs.Loaded config;
    private final Consumer<String> problems;
    private final Interruption interruption;

    /** {@code problems} is told of what parks on the way. */
    Sending(Session session, Configs.Loaded config, Interruption interruption, Consumer<String> problems) {
        this.session = session;
        this.config = config;
        this.interruption = interruption;
        this.problems = problems;
    }

    static Duration maxTime(Arguments arguments, Duration usual) {
        Duration given = arguments.value(CurlOptions.MAX_TIME, Durations::parse, usual);
        return given.isZero() ? Duration.ofDays(365) : given;
    }

    EnqueueResult.Stored store(NewOperation draft, ScratchFile replyFile) {
        return Storing.store(session, draft, config.config(), replyFile, problems);
    }

    /** The reply can be read until {@code replyFile} is closed. */
    Result await(EnqueueResult.Stored stored, Duration maxTime, ScratchFile replyFile) {
        Storing.noteDropped(problems, stored.dropped());
        long id = stored.id();
        String queued = "queued as #" + id + ", and not delivered yet.";
        ReplyWaiter waiter = new ReplyWaiter(session.store, config.config(), session.host.clock(), id, maxTime);
        interruption.ends(waiter::stop);
        if (!config.maySend() || interruption.hasHappened()) {
            return Result.queued(id, queued);
        }
        ReplyWaiter.Result result;
        try {
            waiter.await(session::transport, session.host.random(), event -> noteOther(event, id));
            result = waiter.result(replyFile);
        } catch (Failure e) {
            return new Result(
                    id, null, RawReply.NONE, Cause.OTHER, "#" + id + " is stored, but: " + e.sentence(), true);
        }
        Operation operation = result.operation();
        if (operation == null) {
            return Result.queued(id, "#" + id + " is no longer in the store: it was delivered long ago, or removed");
        }
        if (operation.state() == State.DELIVERED || operation.state() == State.PARKED) {
            if (stored.repeat()
                    && result.reply().heads().isEmpty()
                    && result.reply().body().length() > 0) {
                problems.accept("#" + id + " was sent before, so this is only what was kept of its reply");
            }
            return new Result(id, operation, result.reply(), result.cause(), "", false);
        }
        Storing.remindIfUnattended(session, id);
        String why = result.blocker() == null ? "" : " " + Phrases.blocker(result.blocker(), session) + ".";
        return Result.queued(id, queued + why + " " + session.suggest("run") + " will send it.");
    }

    ScratchFile replyFile() {
        try {
            return new ScratchFile(session.store.folder());
        } catch (IOException e) {
            throw session.store.folder().unusable(e);
        }
    }

    void noteIfCut(RawReply reply) {
        if (reply.cut()) {
            problems.accept("the reply was cut at " + Sizes.format(reply.body().length()));
        }
    }

    void noteParked(Operation operation) {
        session.warn(Phrases.parked(operation, 1));
        session.say(Phrases.whatNext(session, operation));
    }

    private void noteOther(Event event, long id) {
        if (event instanceof Event.Parked parked
                && !(parked.operation().id() <= id && id <= parked.operation().lastId())) {
            problems.accept(Phrases.parked(parked.operation(), parked.count()));
        }
    }
}
