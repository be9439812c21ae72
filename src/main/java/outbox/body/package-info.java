/**
 * Bytes of any size, which are streamed and so need constant memory, and ways to read, decode and compress them that
 * leave the original as it is. A reply on its way to a caller who waits is such bytes too.
 */
@NullMarked
package outbox.body;

import org.jspecify.annotations.NullMarked;
