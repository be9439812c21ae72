/** What one command works with: its process, its config, its store and its transports. */
@NullMarked
package outbox.cli.session;

import org.jspecify.annotations.NullMarked;
