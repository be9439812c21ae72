/** Uploads in pieces. An attempt sends one piece, and leaves a checkpoint for the next. */
@NullMarked
package outbox.transport.upload;

import org.jspecify.annotations.NullMarked;
