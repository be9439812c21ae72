package outbox.source;

import outbox.config.StoreConfig;

/** One sort of way in, for all the kinds that have it. An instance lasts one run, and has one caller at a time. */
public interface Source extends AutoCloseable {
    boolean isUsedBy(StoreConfig config);

    /**
     * Stores some of what is ready: about a commit's worth for each kind, so that no source holds up another. It is
     * also called once after the config has stopped using it. Trouble with one file or port is a fault in the result. A
     * {@link Failure} means that the store failed.
     */
    Look look(StoreConfig config);

    /** It may be called while another thread looks. */
    @Override
    default void close() {}
}
