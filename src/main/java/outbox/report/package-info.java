/**
 * How a device tells an office about itself: its name, its status as JSON, and the reports that carry that status. A
 * report is an ordinary operation that displaces no user's, and only the newest waits. No command runs inside a
 * transaction, and a name that cannot be read stops nothing.
 */
@NullMarked
package outbox.report;

import org.jspecify.annotations.NullMarked;
