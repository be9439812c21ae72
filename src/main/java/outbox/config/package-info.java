/** What the settings say, as data. */
@NullMarked
package outbox.config;

import org.jspecify.annotations.NullMarked;
