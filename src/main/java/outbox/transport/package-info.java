/**
 * Makes one attempt, over HTTP or through a command, and says how it ended. Each call ends once it has made no progress
 * for its timeout, whatever the other side does. An attempt repeats a request only where it cannot have been applied:
 * once with fresh credentials or the server's clock, after a Digest challenge or a 417, or on a connection that had
 * closed before anything left. The reply in an outcome is decoded, and holds none of the credentials of the config or
 * the operation. Only a caller who waits gets the reply as it came, through a {@link outbox.body.ReplySink}.
 */
@NullMarked
package outbox.transport;

import org.jspecify.annotations.NullMarked;
