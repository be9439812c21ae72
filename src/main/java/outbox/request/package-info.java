/**
 * The parts of an HTTP request, the secrets in them, and what is kept of its reply once those are taken out. The
 * factories of URLs and headers refuse what cannot be sent; text from the store is taken as it is.
 */
@NullMarked
package outbox.request;

import org.jspecify.annotations.NullMarked;
