package outbox.body;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.brotli.dec.BrotliInputStream;

/** Undoes a reply's Content-Encoding. */
public final class Codings {
    /** As curl asks for them. */
    public static final String ACCEPTED = "deflate, gzip, br, zstd";

    private static final int MOST_LAYERS = 5;

    private Codings() {}

    /** Bad data shows as an {@link IOException}, here or when it is read. */
    public static InputStream decode(InputStream coded, String contentEncoding) throws IOException {
        String[] codings = contentEncoding.toLowerCase(Locale.ROOT).split(",", MOST_LAYERS);
        InputStream in = coded;
        for (int i = codings.length - 1; i >= 0; i--) {
            in = switch (codings[i].strip()) {
                case "", "identity", "none" -> in;
                case "gzip", "x-gzip" -> new GZIPInputStream(in);
                case "deflate" -> inflate(new BufferedInputStream(in));
                case "br" -> new BrotliInputStream(in);
                case "zstd" -> zstd(new ZstdInputStream(in));
                default -> throw new IOException("its Content-Encoding is unknown");
            };
        }
        return in;
    }

    /** Many servers leave zlib's header out. */
    private static InputStream inflate(BufferedInputStream in) throws IOException {
        in.mark(2);
        int header = (in.read() << 8) | in.read();
        in.reset();
        return new InflaterInputStream(in, new Inflater((header & 0x0f00) != 0x0800 || header % 31 != 0));
    }

    private static InputStream zstd(InputStream in) {
        return new BlockStream(in) {
            @Override
            protected byte[] next() throws IOException {
                try {
                    return in.readNBytes(1 << 16);
                } catch (UncheckedIOException ofSource) {
                    throw ofSource;
                } catch (RuntimeException e) {
                    // Besides its own exception, the decoder meets some damage as an index out of bounds.
                    throw new IOException("it is not valid zstd", e);
                }
            }
        };
    }
}
