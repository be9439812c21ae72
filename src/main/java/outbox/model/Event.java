package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** Something that a commit has done, for whoever reports on it. */
public sealed interface Event {
    /** The operation is as it was claimed, and the count includes the rest of its batch. */
    record Delivered(Operation operation, int count) implements Event {}

    /** The count includes the rest of its batch. */
    record Parked(Operation operation, int count) implements Event {}

    /** An upload in pieces has got this far. */
    record Uploaded(long id, long done, long length) implements Event {}

    record Unreachable(Destination destination, String why) implements Event {}

    /** It keeps answering, and accepts nothing. This comes once in each outage. */
    record Outage(Destination destination, String why) implements Event {}

    /** The destination of {@code oldest} has accepted nothing for an hour. This comes once in each outage. */
    record Stalled(Operation oldest, @Nullable Instant nextAttemptAt, Instant since, String why) implements Event {}

    /** The destination accepted an operation, or gave a verdict on one. */
    record Reachable(Destination destination) implements Event {}

    /** The store failed a resident runner, which will try again. */
    record Hindered(Failure failure) implements Event {}
}
