/**
 * An attempt over HTTP: the headers and credentials that go with it, its redirects, the check for a portal, and what
 * its reply means.
 */
@NullMarked
package outbox.transport.http;

import org.jspecify.annotations.NullMarked;
