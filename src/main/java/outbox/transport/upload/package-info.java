/**
 * Uploads in pieces, by tus or S3. An attempt sends at most one piece, and leaves a checkpoint for the next. What any
 * request to AWS needs is here too: the meaning of its errors, and an S3 object's type and checksum.
 */
@NullMarked
package outbox.transport.upload;

import org.jspecify.annotations.NullMarked;
