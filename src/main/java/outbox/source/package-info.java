/**
 * The seam for ways in that a config names, and that the store's runner works: a {@link outbox.source.Source}. Only the
 * holder of the runner's lock looks at sources, so no two processes collect the same data.
 */
@NullMarked
package outbox.source;

import org.jspecify.annotations.NullMarked;
