/** From outbox.toml to settings. Every refusal names the file, the key and the remedy, and repeats no secret. */
@NullMarked
package outbox.config.toml;

import org.jspecify.annotations.NullMarked;
