/** The key {@code follow}. */
@NullMarked
package outbox.follow;

import org.jspecify.annotations.NullMarked;
