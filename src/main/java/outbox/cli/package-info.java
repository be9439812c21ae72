/** From a process to a command. Every failure becomes a sentence and an exit code in {@link outbox.cli.Cli}. */
@NullMarked
package outbox.cli;

import org.jspecify.annotations.NullMarked;
