/** An attempt over HTTP: the credentials that go with it, and what its reply means. */
@NullMarked
package outbox.transport.http;

import org.jspecify.annotations.NullMarked;
