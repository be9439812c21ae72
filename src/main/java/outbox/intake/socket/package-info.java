/**
 * Operations over HTTP from local clients. Each is answered only once it is durable. A
 * {@link outbox.intake.socket.Listener} holds the limits, for the Unix socket that is here and for a gateway's port
 * alike.
 */
@NullMarked
package outbox.intake.socket;

import org.jspecify.annotations.NullMarked;
