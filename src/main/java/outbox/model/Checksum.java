package outbox.model;

import outbox.body.Body;
import outbox.request.Content;

/**
 * CRC-32Cs of a request as it was stored.
 *
 * @param request of its key, lane, method, URL, headers and options, and of its body's length and checksum
 */
public record Checksum(long request, long body) {
    public static final Checksum NONE = new Checksum(0, 0);

    public static Checksum of(String key, Lane lane, Content content) {
        return of(key, lane, content, content.bodyOrEmpty().checksum());
    }

    /** For a body whose checksum is known. */
    public static Checksum of(String key, Lane lane, Content content, long body) {
        String length =
                content.body() == null ? "" : String.valueOf(content.body().length());
        String where = String.join("\0", key, lane.kind(), lane.group(), content.method(), content.url());
        String what = String.join("\0", content.headers().text(), content.options(), length, String.valueOf(body));
        return new Checksum(Body.of(where + '\0' + what).checksum(), body);
    }
}
