/**
 * The key {@code spool}: files that appear in a folder move into the queue, oldest first, once they have settled.
 *
 * <p>A file is removed only after the commit that stores it, and that commit also notes the file. So through kills and
 * power cuts no file is lost or stored twice. That fails only for a writer that cannot be seen in /proc and pauses for
 * longer than {@code settle}.
 *
 * <p>{@link outbox.spool.Tree} finds the files, {@link outbox.spool.Settling} says when each may go,
 * {@link outbox.spool.Backlog} orders them, and {@link outbox.spool.Mover} moves them.
 */
@NullMarked
package outbox.spool;

import org.jspecify.annotations.NullMarked;
