package outbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.intake.socket.ClientRequest;
import outbox.request.Header;
import outbox.util.Failure;

/**
 * Which requests only ask. The answer to one is of use only now, so it is never kept: the queued reply would read as an
 * empty success, and a login would leave its password in the store.
 */
final class Questions {
    /** The methods that only ask, by IANA's registry, apart from GET, and TRACE, which is refused. */
    private static final Set<String> ASKING = Set.of("HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY");

    private static final Pattern INFLUX_QUERY = Pattern.compile(".*/api/(v2/query|v3/query_sql|v3/query_influxql)");
    private static final String GRANT = "grant_type";
    private static final int LARGEST_READ = 16 << 10;

    private Questions() {}

    static boolean isAskingMethod(String method, GatewaySetting setting) {
        return ASKING.contains(method) || (method.equals("GET") && !setting.keepGets());
    }

    /** A login, or a query to InfluxDB. A program that gives a key means its request as a write. */
    static boolean isAskingPost(ClientRequest request, @Nullable Body body) {
        if (!request.method().equals("POST") || request.has(Header.KEY)) {
            return false;
        }
        String[] pathAndQuery = request.target().split("\\?", 2);
        String path = pathAndQuery[0];
        String query = pathAndQuery.length > 1 ? pathAndQuery[1] : "";
        String data = body == null || body.length() >= LARGEST_READ ? "" : new String(body.bytes(), UTF_8).strip();
        if (INFLUX_QUERY.matcher(path).matches()) {
            return true;
        }
        if (path.endsWith("/query") && (hasField(query, "q") || hasField(data, "q"))) {
            return true;
        }
        return hasField(query, GRANT) || hasField(data, GRANT) || hasMember(data, GRANT);
    }

    /** A form is one line without a space before the field, so a log that mentions a login is not taken for one. */
    private static boolean hasField(String form, String name) {
        int start = ("&" + form).indexOf("&" + name + "=");
        return start >= 0
                && !form.startsWith("{")
                && !form.startsWith("[")
                && !form.contains("\n")
                && !form.substring(0, start).contains(" ");
    }

    private static boolean hasMember(String json, String name) {
        if (!json.startsWith("{") || !json.contains(name)) {
            return false;
        }
        try {
            Json.check(Body.of(json));
            return Json.at(Body.of(json), "/" + name) != null;
        } catch (Failure notJson) {
            return false;
        }
    }
}
