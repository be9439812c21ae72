/** Output that is safe for a terminal, whatever a user or a server put into it. */
@NullMarked
package outbox.cli.terminal;

import org.jspecify.annotations.NullMarked;
