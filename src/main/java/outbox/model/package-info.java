/** The words of the product as data. Nothing here opens a file or a socket, reads a clock or draws a number. */
@NullMarked
package outbox.model;

import org.jspecify.annotations.NullMarked;
