/**
 * The key {@code gateway}: a loopback port that stands in for a kind's server. A write is durable before it is
 * answered, and a program is never asked to repeat one that is kept. Reads pass through. No reply shows the kind's
 * credentials, and no request leaves the kind's url.
 */
@NullMarked
package outbox.gateway;

import org.jspecify.annotations.NullMarked;
