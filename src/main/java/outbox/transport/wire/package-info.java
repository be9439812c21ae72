/** One HTTP call on the wire, within its timeout: connections, proxies and TLS. It decides nothing about a queue. */
@NullMarked
package outbox.transport.wire;

import org.jspecify.annotations.NullMarked;
