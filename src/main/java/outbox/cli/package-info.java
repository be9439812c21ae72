/**
 * A class per command, and what they share. Commands parse, call and print; they hold no queue logic. A failure becomes
 * a sentence and an exit code in {@link outbox.cli.Cli}, and whatever came from a user or a server is escaped on its
 * way out.
 */
@NullMarked
package outbox.cli;

import org.jspecify.annotations.NullMarked;
