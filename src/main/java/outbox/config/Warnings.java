package outbox.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a valid config asks for, and can never get. */
public final class Warnings {
    private Warnings() {}

    public static List<String> of(StoreConfig config) {
        List<String> warnings = new ArrayList<>();
        boolean anyUrl = config.defaults().endpoint().url() != null;
        for (Map.Entry<String, KindConfig> kind : new TreeMap<>(config.kinds()).entrySet()) {
            Endpoint endpoint = kind.getValue().endpoint();
            anyUrl |= endpoint.url() != null;
            if (!endpoint.hasAddress() && endpoint.hasCredentials() && !isHost(endpoint.host())) {
                warnings.add("the credentials of the kind " + kind.getKey()
                        + " are never sent, since it has no url and is not named for a host; give it a url");
            } else if (endpoint.hasCredentials()
                    && !endpoint.hasAddress()
                    && !endpoint.host().equals(kind.getKey())) {
                warnings.add("the credentials of the kind " + kind.getKey()
                        + " are sent only with --kind, since a host's own kind is named in lower case");
            }
        }
        if (!anyUrl && config.defaults().endpoint().hasCredentials()) {
            warnings.add("the credentials under [defaults] are never sent, since no kind has a url;"
                    + " move them to the kind that they are for");
        }
        return warnings;
    }

    private static boolean isHost(String name) {
        return name.equals("localhost") || name.matches("[\\w.\\[\\]:-]*[.:][\\w.\\[\\]:-]*");
    }
}
