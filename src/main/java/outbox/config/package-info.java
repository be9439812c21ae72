/**
 * What the settings say, as records that read no file. Each {@code DEFAULT} holds what applies without a config. A
 * secret is held as its {@link outbox.config.SecretSource}, and is fetched only when sending.
 */
@NullMarked
package outbox.config;

import org.jspecify.annotations.NullMarked;
