/** The lists of all features, config keys and sources. Nothing else names them all. */
@NullMarked
package outbox.features;

import org.jspecify.annotations.NullMarked;
