package outbox.cli.command;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.chain.Placeholders;
import outbox.cli.args.Arguments;
import outbox.cli.curl.RequestFlags;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.Moves;
import outbox.intake.NewOperation;
import outbox.log.Backlog;
import outbox.model.Operation;
import outbox.store.files.ScratchFile;
import outbox.store.files.SourceFile;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Numbers;

/** Stores the one operation of a command line, and says what its caller should know of that. */
final class Storing {
    private Storing() {}

    /**
     * For a call that leaves the operation {@code id} queued, also a silent one: says so if nothing runs to send the
     * queue. It never fails the call.
     */
    static void remindIfUnattended(Session session, long id) {
        Backlog backlog;
        try {
            backlog = session.attendance().takeReminder();
        } catch (Failure storeFailed) {
            return;
        }
        if (backlog == null) {
            return;
        }
        long others = backlog.count() - 1;
        session.warn("queued as #" + id + ". " + others
                + (others == 1 ? " other has waited for " : " others have waited for up to ")
                + Durations.format(backlog.waited().truncatedTo(ChronoUnit.MINUTES))
                + ", and nothing has run to send them.");
        session.say("Nothing is lost. " + session.suggest("service install") + " sends them from now on.");
    }

    /** {@code given} is the body as the flags named it. */
    static NewOperation draft(EnqueueOptions options, @Nullable Body given, Arguments arguments) {
        NewOperation draft = options.draft(given);
        return arguments.has(RequestFlags.MOVE) && given instanceof SourceFile file ? draft.moving(file) : draft;
    }

    static EnqueueResult.Stored store(
            Session session,
            NewOperation draft,
            StoreConfig config,
            @Nullable ScratchFile replyFile,
            Consumer<String> problems) {
        Operation operation = draft.operation();
        KindNames.noteUnconfigured(operation.lane().kind(), operation.content().url(), config, problems);
        for (String name :
                operation.awaits() ? Placeholders.unused(operation.content(), operation.json()) : Set.<String>of()) {
            problems.accept("{{" + name + "}} is bound, and stands nowhere that is filled in");
        }
        EnqueueResult.Stored stored = session.intake().admit(draft, config, replyFile);
        session.logBrokenConfig();
        SourceFile moved = draft.moved();
        try {
            if (moved != null && !new Moves(session.store).finish(draft)) {
                session.warn(moved.path() + " was changed or opened for writing just after it was stored as #"
                        + stored.id() + ", and stays in its place");
            }
        } catch (IOException e) {
            session.warn("#" + stored.id() + " is stored, but its file stays in its place: " + Failure.cause(e));
        }
        return stored;
    }

    /** Tells of operations that were skipped as discarded, and returns whether there were any. */
    static boolean noteDiscarded(Session session, long count) {
        if (count > 0) {
            session.warn("skipped " + Numbers.count(count, "operation")
                    + " discarded before under the same key; --force stores those again");
        }
        return count > 0;
    }

    static void noteDropped(Consumer<String> say, long dropped) {
        if (dropped > 0) {
            say.accept("dropped the oldest " + Numbers.count(dropped, "operation")
                    + " to make room, as overflow = \"drop-oldest\" asks");
        }
    }
}
