package outbox.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.RawReply;
import outbox.body.ReplyFile;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.Ending;
import outbox.cli.curl.RetryFlags;
import outbox.cli.report.Phrases;
import outbox.cli.session.Configs;
import outbox.cli.session.Session;
import outbox.config.KindConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.NewOperation;
import outbox.model.Cause;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.request.Content;
import outbox.runner.ReplyWaiter;
import outbox.store.files.ScratchFile;
import outbox.transport.Request;
import outbox.transport.Transport;
import outbox.util.Clock;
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

        Ending ending(Content sent, Arguments arguments, KindConfig config) {
            if (operation == null) {
                return Ending.queued(sent, id);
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
    private volatile @Nullable Runnable current;
    private volatile boolean stopped;

    /** {@code problems} is told of what parks on the way. */
    Sending(Session session, Configs.Loaded config, Consumer<String> problems) {
        this.session = session;
        this.config = config;
        this.problems = problems;
        session.host.onSignal().accept(() -> {
            stopped = true;
            Optional.ofNullable(current).ifPresent(Runnable::run);
        });
    }

    static Duration maxTime(Arguments arguments, Duration usual) {
        Duration given = arguments.value(CurlOptions.MAX_TIME, Durations::parse, usual);
        return given.isZero() ? Duration.ofDays(365) : given;
    }

    /** The reply can be read until {@code replyFile} is closed. */
    Result send(NewOperation draft, Duration maxTime, ScratchFile replyFile) {
        EnqueueResult.Stored stored = Storing.store(session, draft, config.config(), replyFile, problems);
        EnqueueCommand.noteDropped(session, stored.dropped());
        long id = stored.id();
        String queued = "queued as #" + id + ", and not delivered yet.";
        ReplyWaiter waiter = new ReplyWaiter(session.store, config.config(), session.host.clock(), id, maxTime);
        current = waiter::stop;
        if (!config.maySend() || stopped) {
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
        String why = result.blocker() == null ? "" : " " + Phrases.blocker(result.blocker(), session) + ".";
        return Result.queued(id, queued + why + " " + session.suggest("run") + " will send it.");
    }

    /** The store knows nothing of it. */
    Ending download(EnqueueOptions options, Duration maxTime, ScratchFile file, Arguments arguments) {
        config.checkMaySend();
        Clock clock = session.host.clock();
        Duration began = clock.uptime();
        for (int retries = 0; ; retries++) {
            Ending ending = attempt(options, maxTime, file, arguments);
            Duration wait =
                    RetryFlags.next(arguments, ending, retries, clock.uptime().minus(began));
            Duration until = clock.uptime().plus(requireNonNullElse(wait, Duration.ZERO));
            while (!stopped && !clock.hasReached(until)) {
                LockSupport.parkNanos(10_000_000);
            }
            if (wait == null || stopped) {
                return ending;
            }
        }
    }

    private Ending attempt(EnqueueOptions options, Duration maxTime, ScratchFile file, Arguments arguments) {
        Content content = options.content();
        ReplyFile replyFile = new ReplyFile(ScratchFile.path(session.store.folder(), file.number()));
        String key = requireNonNullElse(options.key(), Keys.random(session.host.random()));
        Request.Terms terms = new Request.Terms(
                options.settings().endpoint().withoutPortalCheck(),
                content.timeout(options.settings().retryPolicy().timeout()),
                /* gzip= */ false,
                /* room= */ Long.MAX_VALUE);
        Request request = new Request(
                new Request.Identity(0, options.lane(), key), content, Request.Past.NONE, terms, List.of(replyFile));
        Transport transport = session.transport();
        current = transport::abort;
        CompletableFuture<Boolean> timedOut =
                new CompletableFuture<Boolean>().completeOnTimeout(true, maxTime.toMillis(), TimeUnit.MILLISECONDS);
        // Either way the transport is done with. Completing early also cancels the timer, which would hold on to it.
        CompletableFuture<Void> released = timedOut.thenRun(transport::abort);
        Outcome outcome;
        try {
            outcome = transport.send(request);
        } finally {
            timedOut.complete(false);
            released.join();
        }
        if (timedOut.join()) {
            return Ending.failed(content, Cause.TIMEOUT, "timed out");
        }
        Integer status = outcome.status();
        if (status == null) {
            return Ending.failed(content, requireNonNull(outcome.cause()), outcome.detail());
        }
        replyFile.seal(outcome.reply(), outcome.is(Outcome.Mark.CUT));
        RawReply reply = requireNonNullElse(ReplyFile.read(file), RawReply.of(Body.EMPTY, true));
        return Ending.answered(content, status, reply, arguments).asDownload();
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
        session.say(Phrases.whatNext(session, operation.id()));
    }

    private void noteOther(Event event, long id) {
        if (event instanceof Event.Parked parked
                && !(parked.operation().id() <= id && id <= parked.operation().lastId())) {
            problems.accept(Phrases.parked(parked.operation(), parked.count()));
        }
    }
}
