/** Options, and the values that a command line gave them. */
@NullMarked
package outbox.cli.args;

import org.jspecify.annotations.NullMarked;
