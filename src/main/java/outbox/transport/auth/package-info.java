/** Credentials. Each kind is an {@code Authorizer}, which sees a request as it is about to leave. */
@NullMarked
package outbox.transport.auth;

import org.jspecify.annotations.NullMarked;
