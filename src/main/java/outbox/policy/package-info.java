/**
 * The rules of delivery, as pure functions: the time and any random draw are passed in.
 *
 * <p>Before an attempt, {@link outbox.policy.LaneOrder} says which operation of a lane is next, and
 * {@link outbox.policy.Eligibility} whether it may go. Afterwards {@link outbox.policy.Verdict} says whose fault a
 * failure was. From that follow the operation's {@link outbox.policy.Transition}, the lane's
 * {@link outbox.policy.Route} and the {@link outbox.policy.DestinationHealth}. While a destination accepts nothing, no
 * failure is held against an operation.
 */
@NullMarked
package outbox.policy;

import org.jspecify.annotations.NullMarked;
