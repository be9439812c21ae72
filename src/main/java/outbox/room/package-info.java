/**
 * The rule for room. Whatever an operation must record later is counted when it is admitted, and all else gives way, so
 * the store stays near its {@code max_size} and a full one drains. {@link outbox.room.CapacityCheck} admits, and
 * {@link outbox.room.SizeLimit} holds the store to its size afterwards.
 */
@NullMarked
package outbox.room;

import org.jspecify.annotations.NullMarked;
