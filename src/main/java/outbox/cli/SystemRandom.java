package outbox.cli;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The system's random numbers. SecureRandom would read the same source, after loading its providers. */
final class SystemRandom implements RandomGenerator {
    private final ByteBuffer drawn = ByteBuffer.allocate(4096).limit(0);
    private @Nullable InputStream source;

    @Override
    public synchronized long nextLong() {
        try {
            if (!drawn.hasRemaining()) {
                if (source == null) {
                    source = new FileInputStream("/dev/urandom");
                }
                drawn.clear().limit(source.readNBytes(drawn.array(), 0, drawn.capacity()));
            }
            return drawn.getLong();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
