package outbox.transport.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.body.Text;
import outbox.transport.ReplyBuffer;

/**
 * The start of a reply's body. It is decoded here, once, and nothing in the transport sees it coded.
 *
 * @param decoded without its Content-Encoding, as far as that can be undone
 * @param length of what came, before decoding
 * @param whole false if the body stalled, broke off or ran past the limit
 * @param complete {@code decoded} is all of the body, and not only its start
 */
public record Payload(Body decoded, long length, boolean whole, boolean complete) {
    private static final int MOST_DECODED = 8 << 20;

    /** {@code coding} is the reply's Content-Encoding, and empty if it has none. */
    public static Payload of(ReplyBuffer buffer, String coding, boolean whole) {
        Body came = buffer.start();
        Payload raw = new Payload(came, came.length(), whole, whole && !buffer.hasOverflowed());
        boolean plain = coding.isEmpty() || came.length() == 0;
        return plain ? raw : raw.decode(coding, Math.max(MOST_DECODED, buffer.limit()));
    }

    private Payload decode(String coding, int limit) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        boolean ended = false;
        try (InputStream in = Codings.decode(decoded.open(), coding)) {
            byte[] block = new byte[8192];
            for (int count; plain.size() <= limit && (count = in.read(block)) >= 0; ) {
                plain.write(block, 0, count);
            }
            ended = plain.size() <= limit;
        } catch (IOException brokenOrMislabelled) {
            // Text under a wrong label is of use. Bytes that are still coded could hide a secret.
            if (plain.size() == 0 && Text.isUtf8(decoded.bytes())) {
                return this;
            }
        }
        return new Payload(Body.of(plain.toByteArray()), length, whole, complete && ended);
    }
}
