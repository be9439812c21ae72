/**
 * From outbox.toml to settings, and back to what {@code outbox config} prints.
 *
 * <p>Each key is one {@link outbox.config.toml.Key}: its name, its default, and the {@link outbox.config.toml.Syntax}
 * by which it is read and shown. The core's rows are in {@code KindKeys} and {@code StoreKeys}, and {@code KindReader}
 * puts a kind's values into their records. A feature declares its rows as {@link outbox.config.toml.FeatureKeys}, and
 * attaches them in {@code outbox.features.AllKeys}.
 *
 * <p>A refusal names the file, and the key or line at fault. No secret is fetched and no command is run here. A secret
 * is masked in print only if the syntax of its key says so.
 */
@NullMarked
package outbox.config.toml;

import org.jspecify.annotations.NullMarked;
