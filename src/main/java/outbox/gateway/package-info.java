/** The key {@code gateway}. */
@NullMarked
package outbox.gateway;

import org.jspecify.annotations.NullMarked;
