/** The list of the features that attach to a store. */
@NullMarked
package outbox.features;

import org.jspecify.annotations.NullMarked;
