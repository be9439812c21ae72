/** The key {@code on_reply}. */
@NullMarked
package outbox.onreply;

import org.jspecify.annotations.NullMarked;
