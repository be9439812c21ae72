package outbox.when;

import java.util.List;
import outbox.config.When;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.Syntax;

/** The key {@code when}. */
public final class WhenKeys {
    private static final Key<When> WHEN = Key.of("when", Syntax.COMMAND.into(When::new));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(WHEN), List.of());

    private WhenKeys() {}
}
