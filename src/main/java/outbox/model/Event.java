package outbox.model;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.request.KeptReply;
import outbox.util.Failure;

/**
 * Something that a transaction has done. Features react to it before the commit, and a run reports on it afterwards.
 */
public sealed interface Event {
    /** A new operation follows another. Other new ones raise no event, since a commit may hold thousands. */
    record FollowerAdded(long id) implements Event {}

    /** An attempt is about to leave. */
    record Claimed(Operation operation) implements Event {}

    /** An attempt has ended, however it did, and moved so many bytes. */
    record Answered(Operation operation, long sentBytes) implements Event {}

    /** The operation is as it was claimed, and {@code ids} are those of its whole batch. */
    record Delivered(
            Operation operation, List<Long> ids, @Nullable Integer status, KeptReply reply) implements Event {
        public int count() {
            return ids.size();
        }
    }

    /** An operation has been set aside. The count includes the rest of its batch. */
    record Parked(Operation operation, int count) implements Event {}

    /** A parked operation is back in line, with the rest of its batch. */
    record Revived(Operation operation) implements Event {}

    /** A delivered operation is back in line, with the rest of its batch. */
    record Replayed(Operation operation) implements Event {}

    /** An operation has left the store undelivered. The count includes the rest of its batch. */
    record Removed(Operation operation, Removal removal, int count) implements Event {}

    /** A notice to this kind did not fit, and was never stored. */
    record NoticeDropped(String kind) implements Event {}

    /** A new operation was not stored, and its caller is told so. The kind is empty if it is not known. */
    record Refused(String kind, Failure failure) implements Event {}

    /** A request was made without being stored. {@code why} says what came of it, or why it could not be stored. */
    record NotKept(String kind, String method, String url, String why) implements Event {}

    /**
     * An operator's command has changed so many operations, or else one setting.
     *
     * @param kind empty for all
     * @param note what else to know, such as an id; may be empty
     */
    record Commanded(Action action, String kind, long count, String note) implements Event {}

    /** An upload in pieces has got this far. */
    record Uploaded(long id, long done, long length) implements Event {}

    /** An upload that its server knows of will not be finished. */
    record Abandoned(Operation upload, Checkpoint checkpoint) implements Event {}

    record Unreachable(Destination destination, String why) implements Event {}

    /** A destination keeps answering, and accepts nothing. This comes once in each outage. */
    record Outage(Destination destination, String why) implements Event {}

    /** The destination of {@code oldest} has accepted nothing for an hour. This comes once in each outage. */
    record Stalled(Operation oldest, @Nullable Instant nextAttemptAt, Instant since, String why) implements Event {}

    /** An attempt has met trouble that is its destination's. This comes with each such attempt. */
    record Troubled(Destination destination, Trouble trouble, String why) implements Event {}

    /** The destination's trouble is over. This comes once. */
    record Recovered(Destination destination) implements Event {}

    /** The destination accepted an operation, or gave a verdict on one. */
    record Reachable(Destination destination) implements Event {}

    /** A kind's {@code when} has ended. The status of the answer is its exit code. */
    record Asked(String kind, Outcome answer) implements Event {}

    /** A run has begun, or has seen the clock jump. */
    record ClockRead() implements Event {}

    /** The store is being rebuilt from a damaged one, so whatever follows from its operations must be too. */
    record Salvaged(String report) implements Event {}

    /**
     * Something on this machine keeps a source from working, such as a file that cannot be read. Raising it again
     * changes nothing while {@code why} is the same.
     *
     * @param source names it, and is the same each time
     * @param kind empty if the source has none
     */
    record Fault(String source, String kind, String why) implements Event {
        /** With a kind's name, the source for its {@code when}. */
        public static final String OF_WHEN = "the `when` of ";
    }

    /** The source works. This changes nothing unless it had a {@link Fault}. */
    record FaultCleared(String source) implements Event {}

    /** Part of a source could not be read, and never will be. */
    record Gap(String source, String kind, String why) implements Event {
        /** The source of a reply that was lost to {@code on_reply}. */
        public static final String OF_REPLY = "on_reply";
    }

    /** The operation's timestamp is that of another reading of its series, so InfluxDB will keep only one. */
    record SameTime(String kind, long id, String cure) implements Event {}

    /** A resident runner has ended without being stopped. */
    record Killed(Instant lastSeenAt) implements Event {}

    /** The config file has been read. {@code fault} is null if nothing is wrong with it. */
    record ConfigRead(@Nullable Failure fault) implements Event {}

    /** The oldest operation of the kind has waited for a day or more. */
    record Overdue(String kind, Duration waited) implements Event {}

    /** The kind was {@link Overdue}, and is no longer. */
    record CaughtUp(String kind) implements Event {}

    /** The store failed a resident runner, which will try again. */
    record Hindered(Failure failure) implements Event {}
}
