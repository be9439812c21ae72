/** Sends again what {@code keep_delivered} has kept, unless that would put old data over new. */
@NullMarked
package outbox.replay;

import org.jspecify.annotations.NullMarked;
