/**
 * A class for each command, and what several of them share. Commands parse, call and print, and open no transaction.
 */
@NullMarked
package outbox.cli.command;

import org.jspecify.annotations.NullMarked;
