package outbox.model;

import outbox.body.Body;
import outbox.request.Content;

/**
 * CRC-32Cs of a request as it was stored.
 *
 * @param request of its key, lane, method, URL, headers and options, and of its body's length and checksum
 */
public record Checksum(long request, long body) {
    /** Of a new operation, until it is stored. */
    public static final Checksum NONE = new Checksum(0, 0);

    /** Of one that is known to be damaged. No request has it. */
    public static final Checksum BROKEN = new Checksum(-1, 0);

    public static Checksum of(String key, Lane lane, Content content) {
        return of(key, lane, content, content.bodyOrEmpty().checksum());
    }

    /** For a body whose checksum is known. */
    public static Checksum of(String key, Lane lane, Content content, long body) {
        StringBuilder all = new StringBuilder(256);
        for (String part : new String[] {
            key,
            lane.kind(),
            lane.group(),
            content.method(),
            content.url(),
            content.options().text()
        }) {
            all.append(part).append('\0');
        }
        all.append(content.headers().text())
                .append(content.body() == null ? -1 : content.body().length())
                .append(' ')
                .append(body);
        return new Checksum(Body.of(all.toString()).checksum(), body);
    }
}
