/** curl's flags, with the meanings that they have in curl. */
@NullMarked
package outbox.cli.curl;

import org.jspecify.annotations.NullMarked;
