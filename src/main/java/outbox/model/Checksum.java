package outbox.model;

import java.util.zip.CRC32C;
import outbox.body.Text;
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
        CRC32C sum = new CRC32C();
        addField(sum, key);
        addField(sum, lane.kind());
        addField(sum, lane.group());
        addField(sum, content.method());
        addField(sum, content.url());
        addField(sum, content.options().text());
        sum.update(Text.bytes(content.headers().text()));
        long length = content.body() == null ? -1 : content.body().length();
        sum.update(Text.bytes(length + " " + body));
        return new Checksum(sum.getValue(), body);
    }

    private static void addField(CRC32C sum, String text) {
        sum.update(Text.bytes(text));
        sum.update(0);
    }
}
