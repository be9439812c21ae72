package outbox.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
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

    private static boolean isBom(byte[] start) {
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
