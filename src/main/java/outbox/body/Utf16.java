package outbox.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import outbox.util.Failure;

/** UTF-16 with a BOM, as PowerShell saves it, read as UTF-8. Anything else passes unchanged. */
public final class Utf16 {
    private Utf16() {}

    /** Waits for the first byte. */
    public static InputStream toUtf8(InputStream given) throws IOException {
        PushbackInputStream in = new PushbackInputStream(given, 2);
        byte[] start = in.readNBytes(1);
        in.unread(start);
        if (start.length == 1 && (start[0] | 1) == -1) {
            start = in.readNBytes(2);
            in.unread(start);
        }
        if (!isBom(start)) {
            return in;
        }
        Reader reader = new InputStreamReader(in, StandardCharsets.UTF_16.newDecoder());
        return new BlockStream(in) {
            private final char[] chars = new char[8192];

            @Override
            protected byte[] next() throws IOException {
                try {
                    return new String(chars, 0, Math.max(0, reader.read(chars))).getBytes(UTF_8);
                } catch (CharacterCodingException e) {
                    throw Failure.data("it begins as UTF-16, and is cut off or garbled further on");
                }
            }
        };
    }

    public static Body toUtf8(Body body) {
        if (body.length() < 2 || !isBom(body.slice(0, 2).bytes())) {
            return body;
        }
        long[] length = {0};
        new Decoded(body, body.length()).scan(piece -> length[0] += piece.remaining());
        return new Decoded(body, length[0]);
    }

    /**
     * For the rest of a text that may still grow. A character that is cut off at the end is left out, and half of a
     * pair elsewhere becomes U+FFFD, so that {@link #lengthOf} always holds.
     *
     * @param bom the first two bytes of the text
     */
    public static InputStream restToUtf8(InputStream rest, byte[] bom) {
        ByteOrder order = bom[0] == -1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        return new BlockStream(rest) {
            private final StringBuilder units = new StringBuilder();

            @Override
            protected byte[] next() throws IOException {
                units.append(
                        ByteBuffer.wrap(rest.readNBytes(1 << 14)).order(order).asCharBuffer());
                int whole = units.length();
                if (whole > 0 && Character.isHighSurrogate(units.charAt(whole - 1))) {
                    whole--;
                }
                StringBuilder text = new StringBuilder();
                units.substring(0, whole)
                        .codePoints()
                        .forEach(point ->
                                text.appendCodePoint(Character.getType(point) == Character.SURROGATE ? 0xfffd : point));
                units.delete(0, whole);
                return text.toString().getBytes(UTF_8);
            }
        };
    }

    /** How many bytes the characters that begin in this part of some UTF-8 take in UTF-16. */
    public static int lengthOf(byte[] utf8, int from, int to) {
        int length = 0;
        for (int i = from; i < to; i++) {
            boolean continues = (utf8[i] & 0xc0) == 0x80;
            boolean needsPair = (utf8[i] & 0xf8) == 0xf0;
            if (!continues) {
                length += needsPair ? 4 : 2;
            }
        }
        return length;
    }

    public static boolean isBom(byte[] start) {
        return start.length == 2 && (start[0] | 1) == -1 && start[1] == (start[0] ^ 1);
    }

    private record Decoded(Body source, long length) implements Body {
        @Override
        public InputStream open() {
            try {
                return toUtf8(source.open());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
