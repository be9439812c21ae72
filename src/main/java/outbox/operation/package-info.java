/**
 * The words of the product as data, and the pure rules between them. Nothing here opens a file or a socket, reads a
 * clock or draws a random number: callers pass those in.
 */
@NullMarked
package outbox.operation;

import org.jspecify.annotations.NullMarked;
