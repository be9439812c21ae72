package outbox.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.RawReply;
import outbox.body.ReplyFile;
import outbox.cli.args.Arguments;
import outbox.cli.curl.Ending;
import outbox.cli.session.Session;
import outbox.intake.EnqueueOptions;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.runner.UnkeptRequest;
import outbox.store.files.ScratchFile;
import outbox.transport.Request;
import outbox.transport.Transport;
import outbox.util.Failure;

/** Makes one request that the store knows nothing of. Its reply can be read until this is closed. */
final class SingleAttempt implements AutoCloseable {
    private final Session session;
    private final Interruption interruption;
    private @Nullable ScratchFile file;

    SingleAttempt(Session session, Interruption interruption) {
        this.session = session;
        this.interruption = interruption;
    }

    Ending make(EnqueueOptions options, Arguments arguments) {
        Content content = options.content();
        List<ReplyFile> replyFiles = replyFiles();
        Request request = UnkeptRequest.of(options, content.body(), session.host.random(), List.copyOf(replyFiles));
        Outcome outcome = send(request, Sending.maxTime(arguments, Duration.ZERO));
        if (outcome == null) {
            return Ending.failed(content, Cause.TIMEOUT, "timed out");
        }
        Integer status = outcome.status();
        if (status == null) {
            return Ending.failed(content, requireNonNull(outcome.cause()), outcome.detail());
        }
        boolean cut = outcome.is(Outcome.Mark.CUT);
        replyFiles.forEach(replyFile -> replyFile.seal(outcome.reply(), cut));
        RawReply whole = file == null ? null : ReplyFile.read(file);
        RawReply reply = whole != null ? whole : RawReply.of(requireNonNullElse(outcome.reply(), Body.EMPTY), cut);
        return Ending.answered(content, status, reply, arguments).asUnkept();
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }

    private List<ReplyFile> replyFiles() {
        try {
            file = new ScratchFile(session.store.folder());
            return List.of(new ReplyFile(ScratchFile.path(session.store.folder(), file.number())));
        } catch (IOException | Failure unusableStore) {
            // The outcome still holds the start of the reply.
            return List.of();
        }
    }

    /** Null if the time ran out. */
    private @Nullable Outcome send(Request request, Duration maxTime) {
        Transport transport = session.transport();
        interruption.ends(transport::abort);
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
        return timedOut.join() ? null : outcome;
    }
}
