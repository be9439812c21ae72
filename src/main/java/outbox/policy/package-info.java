/**
 * The rules of delivery, as pure functions: the time and any random draw are passed in.
 * {@link outbox.policy.Eligibility} says whether a lane may go. After an attempt, {@link outbox.policy.Verdict} says
 * whose fault a failure was, and from that follow the operation's {@link outbox.policy.Transition}, the lane's
 * {@link outbox.policy.Route} and the {@link outbox.policy.DestinationHealth}. While a destination accepts nothing,
 * nothing parks and no attempt is spent.
 */
@NullMarked
package outbox.policy;

import org.jspecify.annotations.NullMarked;
