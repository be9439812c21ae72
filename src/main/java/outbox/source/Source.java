package outbox.source;

import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.transport.Transport;

/**
 * One sort of way in, for all the kinds that have it. An instance lasts one run, and is looked at by one thread at a
 * time.
 */
public interface Source extends AutoCloseable {
    boolean isUsedBy(StoreConfig config);

    /**
     * Stores some of what is ready: about a commit's worth for each kind, so that no source holds up another. It is
     * also called once after the config has stopped using it. Trouble with one file or port is a fault in the result. A
     * {@link Failure} means that the store failed.
     */
    Look look(StoreConfig config);

    /** The transport for the runner's attempts. A source whose senders wait for replies wraps it. */
    default Transport attending(Transport transport, Supplier<StoreConfig> config) {
        return transport;
    }

    /** Is told each event of the runner after its commit, on the runner's threads. It must return at once. */
    default void hear(Event event) {}

    /** It may be called while another thread looks. */
    @Override
    default void close() {}
}
