/** Reports to the kinds that {@code notify} names. A notice is stored in the commit that causes it, and causes none. */
@NullMarked
package outbox.notice;

import org.jspecify.annotations.NullMarked;
