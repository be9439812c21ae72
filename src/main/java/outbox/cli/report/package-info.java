/** What waits, what stopped and why, in words for people and for monitors. */
@NullMarked
package outbox.cli.report;

import org.jspecify.annotations.NullMarked;
