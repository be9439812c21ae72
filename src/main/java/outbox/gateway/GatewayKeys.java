package outbox.gateway;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code gateway}. */
public final class GatewayKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private GatewayKeys() {}
}
