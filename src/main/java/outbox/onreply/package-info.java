/**
 * Hands each reply of a kind to the command that {@code on_reply} names. The call is an operation, stored in the commit
 * of the delivery, so it is made at least once and in order. A reply that cannot be kept whole is never passed on: its
 * call is parked, or logged as a gap where even that does not fit. While room is short, deliveries wait for their
 * calls.
 */
@NullMarked
package outbox.onreply;

import org.jspecify.annotations.NullMarked;
