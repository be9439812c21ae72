/** Bytes of any size, in constant memory, and ways to look into them that change none. */
@NullMarked
package outbox.body;

import org.jspecify.annotations.NullMarked;
