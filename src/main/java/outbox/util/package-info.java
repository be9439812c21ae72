/** What every other package needs, and that knows nothing of queues or HTTP. */
@NullMarked
package outbox.util;

import org.jspecify.annotations.NullMarked;
