package outbox.body;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** A compressed body. The same bytes always compress alike, so a large one is compressed twice rather than held. */
public final class Gzip implements Body {
    private static final int HELD = 1 << 20;

    private final Body plain;
    private final long length;

    private Gzip(Body plain) {
        this.plain = plain;
        try (InputStream in = open()) {
            length = in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Body of(Body plain) {
        if (plain.length() > HELD) {
            return new Gzip(plain);
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            plain.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Body.of(packed.toByteArray());
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public InputStream open() {
        InputStream in = plain.open();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        return new BlockStream(in) {
            private @Nullable OutputStream out;
            private boolean ended;

            @Override
            protected byte[] next() throws IOException {
                if (out == null) {
                    out = new GZIPOutputStream(packed);
                }
                while (packed.size() == 0 && !ended) {
                    byte[] block = in.readNBytes(1 << 16);
                    out.write(block);
                    ended = block.length == 0;
                    if (ended) {
                        out.close();
                    }
                }
                byte[] next = packed.toByteArray();
                packed.reset();
                return next;
            }
        };
    }
}
