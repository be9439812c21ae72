/** What one command works with: its process, its store and its transports. */
@NullMarked
package outbox.cli.session;

import org.jspecify.annotations.NullMarked;
