/** The parts of an HTTP request. What is made here has been checked to be sendable. */
@NullMarked
package outbox.request;

import org.jspecify.annotations.NullMarked;
