/** The key {@code when}. */
@NullMarked
package outbox.when;

import org.jspecify.annotations.NullMarked;
