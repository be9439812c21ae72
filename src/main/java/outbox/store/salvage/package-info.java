/** Saves what a damaged database still holds, in any format that was ever released. */
@NullMarked
package outbox.store.salvage;

import org.jspecify.annotations.NullMarked;
