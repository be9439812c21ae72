/**
 * Credentials. Each way of signing in is an {@link outbox.transport.auth.Authorizer}, which sees a call as it is about
 * to leave.
 */
@NullMarked
package outbox.transport.auth;

import org.jspecify.annotations.NullMarked;
