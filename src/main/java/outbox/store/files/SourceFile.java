package outbox.store.files;

import static java.util.Objects.requireNonNull;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import outbox.body.Body;
import outbox.util.Failure;

/** A user's file, which is read where it lies. Reading it fails unless it is still as it was when it was named. */
public final class SourceFile implements Body {
    private static final String STAMP = "unix:dev,ino,size,lastModifiedTime";

    private final Path path;
    private final Map<String, Object> stamp;

    public SourceFile(Path path) throws IOException {
        this.path = path;
        stamp = Files.readAttributes(path, STAMP);
    }

    public Path path() {
        return path;
    }

    /** Differs for any other file, and for this one once it is written to. */
    public String identity() {
        return path + " " + new TreeMap<>(stamp);
    }

    @Override
    public long length() {
        return (Long) requireNonNull(stamp.get("size"));
    }

    @Override
    public InputStream open() {
        try {
            return new FileInputStream(path.toFile()) {
                private long left = length();

                @Override
                public int read(byte[] bytes) throws IOException {
                    return read(bytes, 0, bytes.length);
                }

                /** One that grows as fast as it is read would otherwise have no end. */
                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    int count = super.read(bytes, offset, length);
                    left -= Math.max(0, count);
                    if (count < 0 || left < 0) {
                        checkUnchanged();
                    }
                    return count;
                }
            };
        } catch (FileNotFoundException e) {
            checkUnchanged();
            throw new UncheckedIOException(e);
        }
    }

    public void checkUnchanged() {
        if (!isUnchanged()) {
            throw Failure.data(
                    path + " changed while it was being read, so it was not stored; try again once it is whole");
        }
    }

    public boolean isUnchanged() {
        try {
            return stamp.equals(Files.readAttributes(path, STAMP));
        } catch (IOException gone) {
            return false;
        }
    }

    /** Takes it from its place, so that a power cut does not bring it back. */
    public void remove() throws IOException {
        Files.delete(path);
        Folder.sync(requireNonNull(path.getParent()));
    }

    /** Whether the store may have the file itself: nobody can then reach it by another name, or as another user. */
    boolean mayBeLinkedInto(Folder folder) throws IOException {
        return Files.getAttribute(path, "unix:nlink").equals(1)
                && Files.getOwner(path).equals(Files.getOwner(folder.path()));
    }
}
