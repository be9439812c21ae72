package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import outbox.body.Json;
import outbox.util.Failure;

/** A refusal, as {@code application/problem+json}. It ends the connection, so the rest of the body need not be read. */
public record Problem(int status, String detail) {

    static Problem of(Failure failure) {
        int status = switch (failure.type()) {
            case USAGE, DATA, BAD_URL, BAD_SCHEME -> 400;
            case PAUSED -> 403;
            case MISSING -> 404;
            case CONFLICT -> 409;
            case TOO_LARGE -> 413;
            case STORE, CONFIG -> 503;
            case FULL -> 507;
        };
        return new Problem(status, failure.sentence());
    }

    void fill(ClassicHttpResponse response) {
        response.setCode(status);
        response.setHeader("Connection", "close");
        String json = "{\"title\":" + Json.quote(response.getReasonPhrase()) + ",\"status\":" + status + ",\"detail\":"
                + Json.quote(detail) + "}\n";
        response.setEntity(new ByteArrayEntity(json.getBytes(UTF_8), ContentType.create("application/problem+json")));
    }
}
