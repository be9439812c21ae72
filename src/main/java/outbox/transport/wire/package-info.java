/**
 * One HTTP call on the wire: connections, proxies and TLS. A call ends once it has made no progress for its timeout. A
 * reply is decoded here, and judged elsewhere. Where there is none, this package gives the cause, and says whether the
 * request may have arrived.
 */
@NullMarked
package outbox.transport.wire;

import org.jspecify.annotations.NullMarked;
