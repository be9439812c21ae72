/** The key {@code spool}. */
@NullMarked
package outbox.spool;

import org.jspecify.annotations.NullMarked;
