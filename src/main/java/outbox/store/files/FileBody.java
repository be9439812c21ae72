package outbox.store.files;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import outbox.body.Body;

/** A stored body that is a file. Once opened, it stays readable even if the file is deleted. */
record FileBody(Path path, long length) implements Body {
    @Override
    public InputStream open() {
        try {
            return new FileInputStream(path.toFile());
        } catch (FileNotFoundException e) {
            throw new UncheckedIOException(e);
        }
    }
}
