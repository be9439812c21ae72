package outbox.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/** Opaque bytes that can be read many times. Large ones are streamed, so the heap does not bound their size. */
public interface Body {
    Body EMPTY = of(new byte[0]);

    long length();

    InputStream open();

    /** Only for bodies known to be small. The caller must not change the array. */
    default byte[] bytes() {
        try (InputStream in = open()) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    default void writeTo(OutputStream out) throws IOException {
        try (InputStream in = open()) {
            byte[] piece = new byte[(int) Math.min(length() + 1, 1 << 16)];
            for (int count; (count = in.read(piece)) >= 0; ) {
                out.write(piece, 0, count);
            }
        }
    }

    /** Shows the bytes to {@code reader} in order, a piece at a time. Each piece begins at the start of its array. */
    default void scan(Consumer<ByteBuffer> reader) {
        try (InputStream in = open()) {
            byte[] piece = new byte[(int) Math.min(length() + 1, 1 << 16)];
            for (int count; (count = in.read(piece)) >= 0; ) {
                reader.accept(ByteBuffer.wrap(piece, 0, count));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where {@code pattern} matches, with the bytes read as Latin-1. No match may be longer than 256 bytes. */
    default NavigableMap<Long, String> find(Pattern pattern) {
        NavigableMap<Long, String> found = new TreeMap<>();
        StringBuilder window = new StringBuilder();
        long[] start = {0};
        scan(piece -> {
            window.append(ISO_8859_1.decode(piece));
            pattern.matcher(window).results().forEach(match -> found.put(start[0] + match.start(), match.group()));
            int passed = Math.max(0, window.length() - 256);
            window.delete(0, passed);
            start[0] += passed;
        });
        return found;
    }

    default long checksum() {
        CRC32C sum = new CRC32C();
        scan(sum::update);
        return sum.getValue();
    }

    /** Whether it is all there, and has this checksum. */
    default boolean matches(long checksum) {
        try {
            return checksum() == checksum;
        } catch (UncheckedIOException unreadable) {
            return false;
        }
    }

    default Body slice(long from, long to) {
        return new Bodies.Slice(this, from, to);
    }

    static Body of(byte[] bytes) {
        return new Bodies.InMemory(bytes);
    }

    static Body of(String text) {
        return of(Text.bytes(text));
    }

    static Body join(List<Body> parts) {
        return parts.size() == 1 ? parts.get(0) : new Bodies.Joined(parts);
    }
}
