package outbox.transport;

import outbox.model.Outcome;

/** A function from a request to an outcome. It is called from several threads, and a failure is an outcome too. */
@FunctionalInterface
public interface Transport {
    Outcome send(Request request);

    /** Makes the calls in progress return at once. */
    default void abort() {}
}
