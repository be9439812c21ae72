package outbox.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import outbox.body.Body;
import outbox.request.Header;
import outbox.request.Secrets;

/** Passes a reply on as it came, less the headers of the hop and the kind's secrets, and with links that still work. */
final class Relay {
    private static final Set<String> OF_THE_HOP = Set.of(
            "connection",
            "keep-alive",
            "content-length",
            "transfer-encoding",
            "trailer",
            "upgrade",
            "alt-svc",
            "proxy-authenticate",
            "proxy-connection");

    /** These would be untrue of a body that has been decoded and masked. */
    private static final Set<String> OF_THE_BYTES =
            Set.of("content-encoding", "content-md5", "content-digest", "repr-digest", "digest");

    private Relay() {}

    static ClassicHttpResponse responseTo(Visit visit, Reply reply) {
        List<String> lines = linesOf(reply.head());
        String[] statusLine = lines.get(0).split(" ", 3);
        ClassicHttpResponse response = new BasicClassicHttpResponse(reply.status());
        if (statusLine.length == 3) {
            response.setReasonPhrase(masked(statusLine[2], reply));
        }
        Links links = new Links(reply.from(), visit.content().url(), visit.origin());
        for (String line : lines.subList(1, lines.size())) {
            String[] parts = line.split(":", 2);
            if (parts.length == 2 && Header.isToken(parts[0])) {
                response.addHeader(parts[0], masked(links.rewrite(parts[0], parts[1].strip()), reply));
            }
        }
        Body clean = Masking.ifSecretIsIn(reply.body(), joined(response, "Content-Encoding"), reply.secrets());
        if (clean != null) {
            OF_THE_BYTES.forEach(response::removeHeaders);
        }
        setBody(
                response,
                requireNonNullElse(clean, reply.body()),
                visit.request().method());
        for (String named : joined(response, "Connection").split(",", -1)) {
            response.removeHeaders(named.strip());
        }
        OF_THE_HOP.forEach(response::removeHeaders);
        return response;
    }

    /** Those of the last head, since others such as "100 Continue" may come first. Folded lines are joined. */
    private static List<String> linesOf(String heads) {
        String[] all = heads.strip().split("\r?\n\r?\n", -1);
        return all[all.length - 1].replaceAll("\r?\n[ \t]+", " ").lines().toList();
    }

    private static void setBody(ClassicHttpResponse response, Body body, String method) {
        if (response.getCode() == 204 || response.getCode() == 304) {
            return;
        }
        long length = body.length();
        if (method.equals("HEAD")) {
            // No body is sent, but its length is part of the answer.
            String told = joined(response, "Content-Length");
            length = told.matches("\\d{1,18}") ? Long.parseLong(told) : -1;
        }
        response.setEntity(new EntityTemplate(length, null, null, body::writeTo));
    }

    private static String joined(ClassicHttpResponse response, String name) {
        return Stream.of(response.getHeaders(name)).map(NameValuePair::getValue).collect(Collectors.joining(","));
    }

    private static String masked(String latin1, Reply reply) {
        return new String(Secrets.scrub(latin1.getBytes(ISO_8859_1), reply.secrets()), ISO_8859_1);
    }
}
