package outbox.model;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a caller's key once its operation and receipt are gone.
 *
 * @param removal null if it was delivered
 */
public record KeyTrace(long id, String kind, @Nullable Removal removal) {}
