package outbox.cli.curl;

import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.config.KindConfig;
import outbox.config.QueuedReply;

/** The flags that {@code outbox curl} alone adds to curl's. */
public final class KeepFlags {
    static final Flag KEEP =
            Flag.plain("--keep", "Keep it if it cannot be delivered, even if it looks like a question.");
    static final Flag NO_KEEP =
            Flag.plain("--no-keep", "Hand it to curl and keep nothing, even if it looks like a write.");
    private static final Flag QUEUED_STATUS =
            Flag.valued("--queued-status", "STATUS", "The status that the script sees while it is queued (202).");
    private static final Flag QUEUED_BODY =
            Flag.valued("--queued-body", "TEXT", "The body that the script sees while it is queued (none).");

    /** These mean something only for a request that is kept. */
    private static final Flag[] FOR_KEPT = {
        RequestFlags.GROUP,
        RequestFlags.TTL,
        RequestFlags.REPLACE,
        RequestFlags.FORCE,
        RequestFlags.MOVE,
        ChainFlags.AFTER,
        ChainFlags.BIND,
        QUEUED_STATUS,
        QUEUED_BODY
    };

    private KeepFlags() {}

    public static Flag[] all() {
        return new Flag[] {KEEP, NO_KEEP, QUEUED_STATUS, QUEUED_BODY};
    }

    /** Whether it is outbox's, and so must not reach curl. */
    static boolean isOwn(Flag flag) {
        return List.of(KEEP, NO_KEEP, RequestFlags.KIND, Flag.STORE).contains(flag)
                || List.of(FOR_KEPT).contains(flag);
    }

    /** The last of the two counts, so that a script can overrule a wrapper. */
    static boolean forbidKeeping(Arguments arguments) {
        List<Arguments.Given> choices = arguments.all(KEEP, NO_KEEP);
        if (choices.isEmpty() || choices.get(choices.size() - 1).flag().equals(KEEP)) {
            return false;
        }
        arguments.exclude(NO_KEEP, FOR_KEPT);
        return true;
    }

    static boolean askForKeeping(Arguments arguments) {
        return arguments.has(KEEP, RequestFlags.KIND) || arguments.has(FOR_KEPT);
    }

    /** The flags, and where they are silent the kind's {@code queued}. */
    public static QueuedReply queuedReply(Arguments arguments, KindConfig kind) {
        QueuedReply ofKind = QueuedReply.of(kind);
        return new QueuedReply(
                arguments.value(QUEUED_STATUS, QueuedReply::status, ofKind.status()),
                arguments.text(QUEUED_BODY, ofKind.body()));
    }
}
