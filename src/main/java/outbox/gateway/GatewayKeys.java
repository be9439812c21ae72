package outbox.gateway;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import outbox.config.Endpoint;
import outbox.config.StoreConfig;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.KeyTable;
import outbox.config.toml.Syntax;
import outbox.request.Url;
import outbox.util.Failure;

/** The key {@code gateway}. */
public final class GatewayKeys {
    private static final Syntax<Address> ADDRESS = Syntax.parsedBy(Address::parse);

    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Address> LISTEN = TABLE.add(Key.of("listen", ADDRESS));
    private static final Key<Boolean> KEEP_GETS = TABLE.add(Key.withDefault("keep_gets", Syntax.FLAG, false));
    private static final Syntax<GatewaySetting> AS_TABLE =
            TABLE.readBy(table -> new GatewaySetting(LISTEN.get(table), KEEP_GETS.get(table)));

    private static final Key<GatewaySetting> GATEWAY =
            Key.of("gateway", AS_TABLE.orBriefly((kind, key) -> new GatewaySetting(ADDRESS.read(kind, key), false)));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(GATEWAY), List.of(), GatewayKeys::check);

    private GatewayKeys() {}

    private static void check(StoreConfig config) {
        if (GatewaySetting.of(config.defaults()) != null) {
            throw Failure.config("defaults.gateway: a port serves one kind, so move it under [kinds.NAME]");
        }
        Map<Address, String> kinds = new LinkedHashMap<>();
        for (String name : new TreeSet<>(config.kinds().keySet())) {
            GatewaySetting setting = GatewaySetting.of(config.of(name));
            String other = setting == null ? null : kinds.putIfAbsent(setting.address(), name);
            if (other != null) {
                throw wrong(name, "the kind " + other + " listens there too; give each kind a port of its own");
            }
        }
        for (String name : kinds.values()) {
            checkUrl(name, config.of(name).endpoint(), kinds.keySet());
        }
    }

    private static void checkUrl(String kind, Endpoint endpoint, Set<Address> gateways) {
        if (endpoint.url() == null) {
            throw wrong(kind, "stands in for a server, so the kind needs a url");
        }
        for (String origin : endpoint.plainOrigins()) {
            Url url = Url.parse(origin);
            if (gateways.contains(Address.of(url.host(), url.port()))) {
                throw wrong(
                        kind,
                        "the kind's url points at a gateway, so its requests would come back to outbox itself;"
                                + " give it the url of the server");
            }
        }
    }

    private static Failure wrong(String kind, String why) {
        return Failure.config("kinds." + kind + ".gateway: " + why);
    }
}
