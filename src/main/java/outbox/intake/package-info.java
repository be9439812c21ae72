/**
 * From flags, lines, an export or the socket to stored operations. All of them become a
 * {@link outbox.intake.NewOperation} and go through {@link outbox.intake.Intake}, which acknowledges nothing before its
 * commit is synced.
 */
@NullMarked
package outbox.intake;

import org.jspecify.annotations.NullMarked;
