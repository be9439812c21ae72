package outbox.store.files;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/** A stored body that is a file. Once opened, it stays readable even if the file is deleted. */
public record FileBody(Path path, long length) implements Body {
    /** A file that {@code --move} linked into the store may have a writer that could not be seen. */
    public static boolean hasGrown(@Nullable Body body) {
        return body instanceof FileBody file && file.path.toFile().length() > file.length;
    }

    @Override
    public InputStream open() {
        try {
            return new FileInputStream(path.toFile());
        } catch (FileNotFoundException e) {
            throw new UncheckedIOException(e);
        }
    }
}
