/** The rules of delivery, as pure functions: the time and any random draw are passed in. */
@NullMarked
package outbox.policy;

import org.jspecify.annotations.NullMarked;
