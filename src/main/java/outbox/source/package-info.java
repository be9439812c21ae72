/**
 * The seam for ways in that a config names, and that the store's runner works: a {@link outbox.source.Source}. Only the
 * holder of the runner's lock looks at sources, so no two processes collect the same data.
 *
 * <p>Input that the store does not take waits at its source, as a {@link outbox.source.Hold}. Unless deliveries are
 * making room for it, that is a fault of the source. A run tells a fault even if the log cannot be written.
 */
@NullMarked
package outbox.source;

import org.jspecify.annotations.NullMarked;
