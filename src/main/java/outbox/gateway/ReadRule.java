package outbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.intake.socket.ClientRequest;
import outbox.request.Asking;
import outbox.request.Header;

/**
 * Which requests are reads. A read's answer is of use only now, so a read is never kept: the queued reply would look
 * like an empty success, and a login would leave its password in the store.
 */
final class ReadRule {

    private static final Pattern INFLUX_QUERY = Pattern.compile(".*/api/(v2/query|v3/query_sql|v3/query_influxql)");

    private ReadRule() {}

    static boolean isReadMethod(String method, GatewaySetting setting) {
        return Asking.isMethod(method) || (method.equals("GET") && !setting.keepGets());
    }

    /** A login, or a query to InfluxDB. A program that gives a key means its request as a write. */
    static boolean isReadByPost(ClientRequest request, @Nullable Body body) {
        if (!request.method().equals("POST") || request.has(Header.KEY)) {
            return false;
        }
        String[] pathAndQuery = request.target().split("\\?", 2);
        String path = pathAndQuery[0];
        String query = pathAndQuery.length > 1 ? pathAndQuery[1] : "";
        String data =
                body == null || body.length() >= Asking.LARGEST_BODY ? "" : new String(body.bytes(), UTF_8).strip();
        if (INFLUX_QUERY.matcher(path).matches()) {
            return true;
        }
        if (path.endsWith("/query") && (Asking.hasField(query, "q") || Asking.hasField(data, "q"))) {
            return true;
        }
        return Asking.isLogin(query) || Asking.isLogin(data);
    }
}
