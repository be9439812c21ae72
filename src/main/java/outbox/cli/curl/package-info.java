/**
 * curl's flags, output and exit codes, with the meanings that they have in curl, and the flags that outbox adds to a
 * request.
 */
@NullMarked
package outbox.cli.curl;

import org.jspecify.annotations.NullMarked;
