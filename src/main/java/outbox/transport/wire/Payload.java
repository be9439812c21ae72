package outbox.transport.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.body.Text;

/**
 * The start of a reply's body. It is decoded here, once, and nothing in the transport sees it coded.
 *
 * @param decoded without its Content-Encoding, as far as that can be undone
 * @param length of what came, before decoding
 * @param whole false if the body stalled, broke off or ran past the limit
 */
public record Payload(Body decoded, long length, boolean whole) {
    private static final int MOST_DECODED = 8 << 20;

    /** {@code coding} is the reply's Content-Encoding, and empty if it has none. */
    public static Payload of(Body came, String coding, boolean whole) {
        boolean plain = coding.isEmpty() || came.length() == 0;
        return new Payload(plain ? came : decode(came, coding), came.length(), whole);
    }

    private static Body decode(Body coded, String coding) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try (InputStream in = Codings.decode(coded.open(), coding)) {
            byte[] block = new byte[8192];
            for (int count; plain.size() < MOST_DECODED && (count = in.read(block)) >= 0; ) {
                plain.write(block, 0, count);
            }
        } catch (IOException brokenOrMislabelled) {
            // Text under a wrong label is of use. Bytes that are still coded could hide a secret.
            if (plain.size() == 0 && Text.isUtf8(coded.bytes())) {
                return coded;
            }
        }
        return Body.of(plain.toByteArray());
    }
}
