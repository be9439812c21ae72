/** Operations over HTTP on a Unix socket. Each is answered only once it is durable. */
@NullMarked
package outbox.intake.socket;

import org.jspecify.annotations.NullMarked;
