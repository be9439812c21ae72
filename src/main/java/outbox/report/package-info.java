/** The key {@code report}. */
@NullMarked
package outbox.report;

import org.jspecify.annotations.NullMarked;
