/**
 * What has happened, for people: the events that are worth knowing of afterwards, as entries in the store.
 * {@link outbox.log.Recorder} writes each in the commit that causes it, and {@link outbox.log.Log} reads them.
 *
 * <p>The log is bounded, counts a repeat in the entry before it, and gives way in a full store. It holds no request and
 * no secret. A plain enqueue and a plain delivery cost it no statement.
 */
@NullMarked
package outbox.log;

import org.jspecify.annotations.NullMarked;
