package outbox.gateway;

import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;

/**
 * What a kind's {@code gateway} says.
 *
 * @param keepGets a GET is stored like a write, for a device that reports by GET
 */
record GatewaySetting(Address address, boolean keepGets) {

    static @Nullable GatewaySetting of(KindConfig kind) {
        return kind.features().get(GatewaySetting.class);
    }
}
