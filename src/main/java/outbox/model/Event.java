package outbox.model;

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
    record Delivered(Operation operation, List<Long> ids, KeptReply reply) implements Event {
        public int count() {
            return ids.size();
        }
    }

    /** The count includes the rest of its batch. */
    record Parked(Operation operation, int count) implements Event {}

    /** It is back in line, with the rest of its batch. */
    record Revived(Operation operation) implements Event {}

    /** It was delivered, and is back in line with the rest of its batch. */
    record Replayed(Operation operation) implements Event {}

    /** It has left the store undelivered, with the rest of its batch. */
    record Removed(Operation operation) implements Event {}

    /** An upload in pieces has got this far. */
    record Uploaded(long id, long done, long length) implements Event {}

    /** An upload that its server knows of will not be finished. */
    record Abandoned(Operation upload, Checkpoint checkpoint) implements Event {}

    record Unreachable(Destination destination, String why) implements Event {}

    /** It keeps answering, and accepts nothing. This comes once in each outage. */
    record Outage(Destination destination, String why) implements Event {}

    /** The destination of {@code oldest} has accepted nothing for an hour. This comes once in each outage. */
    record Stalled(Operation oldest, @Nullable Instant nextAttemptAt, Instant since, String why) implements Event {}

    /** The destination accepted an operation, or gave a verdict on one. */
    record Reachable(Destination destination) implements Event {}

    /** A run has begun, or has seen the clock jump. */
    record ClockRead() implements Event {}

    /** The store is being rebuilt from a damaged one, so whatever follows from its operations must be too. */
    record Salvaged() implements Event {}

    /** The store failed a resident runner, which will try again. */
    record Hindered(Failure failure) implements Event {}
}
