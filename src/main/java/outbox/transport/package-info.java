/**
 * Makes one attempt, over HTTP or through a command, and says how it ended. It returns within a bound whatever the
 * other side does, never resends by itself except once with fresh credentials, and lets no credential from the config
 * into an outcome.
 */
@NullMarked
package outbox.transport;

import org.jspecify.annotations.NullMarked;
