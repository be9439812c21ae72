package outbox.store.files;

import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/** A body's file, held open so that it stays readable if it is deleted. Only one stream may read it at a time. */
public record OpenBody(FileChannel file, long length) implements Body, Closeable {
    /** A body that is no file comes back as it is, and one whose file is gone as null. */
    public static @Nullable Body of(@Nullable Body body) {
        try {
            return body instanceof FileBody stored
                    ? new OpenBody(FileChannel.open(stored.path()), stored.length())
                    : body;
        } catch (IOException gone) {
            return null;
        }
    }

    @Override
    public InputStream open() {
        try {
            return new FilterInputStream(Channels.newInputStream(file.position(0))) {
                @Override
                public void close() {}
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
