package outbox.model;

import outbox.util.Failure;

/** Something that a commit has done, for whoever reports on it. */
public sealed interface Event {
    /** The operation is as it was claimed, and the count includes the rest of its batch. */
    record Delivered(Operation operation, int count) implements Event {}

    /** The count includes the rest of its batch. */
    record Parked(Operation operation, int count) implements Event {}

    record Unreachable(Destination destination, String why) implements Event {}

    /** It keeps answering, and accepts nothing. This comes once in each outage. */
    record Outage(Destination destination, String why) implements Event {}

    /** The destination accepted an operation, or gave a verdict on one. */
    record Reachable(Destination destination) implements Event {}

    /** The store failed a resident runner, which will try again. */
    record Hindered(Failure failure) implements Event {}
}
