/** A class for each command. Commands parse, call and print, and open no transaction. */
@NullMarked
package outbox.cli.command;

import org.jspecify.annotations.NullMarked;
