package outbox.cli.curl;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.request.Url;
import outbox.store.Store;
import outbox.store.files.BodyCollector;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.files.SourceFile;
import outbox.util.Failure;
import outbox.util.Limits;

/** Bodies from curl's data flags. */
public final class CurlData {
    private static final int LARGEST_TEXT = 1 << 20;

    public enum Style {
        PLAIN,
        /** A file loses its line ends and NULs, as with curl's own {@code -d}. */
        STRIPPED,
        RAW,
        JSON,
        URL_ENCODED
    }

    public record Piece(Style style, String argument) {}

    final ProcessContext host;
    final Store store;
    private final Folder folder;

    private final long maxSize;

    private CurlData(Session session, long maxSize) {
        this.maxSize = maxSize;
        host = session.host;
        store = session.store;
        folder = store.folder();
    }

    public static CurlData of(Session session, StoreConfig config) {
        return new CurlData(session, config.maxSize());
    }

    /** For a request that is not stored, and so may be of any size. */
    public static CurlData unlimited(Session session) {
        return new CurlData(session, Long.MAX_VALUE);
    }

    /** The pieces joined by "&amp;", except that JSON follows on directly. */
    public Body join(List<Piece> pieces) {
        Piece first = pieces.get(0);
        String only =
                pieces.size() == 1 && (first.style == Style.PLAIN || first.style == Style.JSON) ? fileOf(first) : null;
        if (only != null && !host.inputs().canBeReadAgain(only)) {
            // A pipe is collected as it is read, and needs no second copy.
            return file(only);
        }
        BodyCollector collector = collector();
        for (Piece piece : pieces) {
            if (collector.length() > 0 && piece.style != Style.JSON) {
                collector.write('&');
            }
            String argument = piece.argument;
            if (piece.style == Style.URL_ENCODED) {
                urlEncode(argument, collector);
            } else if (piece.style == Style.STRIPPED && argument.startsWith("@")) {
                file(argument.substring(1)).scan(block -> {
                    byte[] bytes = StandardCharsets.ISO_8859_1
                            .decode(block)
                            .toString()
                            .replaceAll("[\r\n\0]", "")
                            .getBytes(StandardCharsets.ISO_8859_1);
                    collector.write(bytes, 0, bytes.length);
                });
            } else if (piece.style != Style.RAW && argument.startsWith("@")) {
                copy(argument.substring(1), collector);
            } else {
                write(argument, collector);
            }
        }
        return collector.body();
    }

    /**
     * A file, or stdin for "-". One that is small may lie about its size, as those in /proc do, and is copied at once.
     */
    public Body file(String name) {
        if (isLargeFile(name)) {
            return source(name);
        }
        BodyCollector collector = collector();
        try {
            if (!host.inputs().canBeReadAgain(name)) {
                return host.inputs().drain(name, collector);
            }
            try (InputStream in = open(name)) {
                in.transferTo(collector);
            }
            return collector.body();
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** For {@code --move}. */
    SourceFile movable(String name) {
        Path path = host.directory().resolve(name);
        if (!name.equals("-") && !Files.isReadable(path)) {
            throw Inputs.unopenable(name, path.toFile());
        }
        if (name.equals("-") || !Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)) {
            throw Failure.usage("--move takes a plain file, and " + (name.equals("-") ? "stdin" : name) + " is none");
        }
        if (!Files.isWritable(requireNonNull(path.getParent()))) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "cannot move " + name + ": its directory may not be changed. Nothing was stored.");
        }
        return source(name);
    }

    private SourceFile source(String name) {
        checkSize(name);
        try {
            return SourceFile.of(host.directory().resolve(name));
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    private void checkSize(String name) {
        if (!name.equals("-") && host.directory().resolve(name).toFile().length() > maxSize) {
            throw Limits.pastMaxSize("the store", maxSize);
        }
    }

    /** The piece as a stream, for {@code --lines}. */
    public InputStream stream(Piece piece) {
        String name = fileOf(piece);
        return name != null ? open(name) : Body.of(piece.argument).open();
    }

    /** Whether the piece, or stdin if it is null, can be read only once. */
    public static boolean isPipe(@Nullable Piece piece, ProcessContext host) {
        String name = piece == null ? "-" : fileOf(piece);
        return name != null && !Files.isRegularFile(host.directory().resolve(name.equals("-") ? "/dev/stdin" : name));
    }

    static @Nullable String fileOf(Piece piece) {
        return piece.style != Style.RAW && piece.argument.startsWith("@") ? piece.argument.substring(1) : null;
    }

    /** A file, or stdin for "-". */
    public InputStream open(String name) {
        return host.inputs().open(name);
    }

    BodyCollector collector() {
        return BodyCollector.forBody(folder, maxSize);
    }

    String text(String name) {
        return text(name, host);
    }

    /** A small file of settings, or stdin for "-". */
    static String text(String name, ProcessContext host) {
        try {
            byte[] bytes = host.inputs().read(name, LARGEST_TEXT + 1);
            if (bytes.length > LARGEST_TEXT) {
                throw new Failure(Failure.Type.TOO_LARGE, name + " is over the limit of 1 MiB");
            }
            return Text.withoutBom(Text.of(bytes));
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    public static Failure unreadable(String name, IOException e) {
        return new Failure(
                Failure.Type.STORE, "cannot read " + (name.equals("-") ? "stdin" : name) + ": " + Failure.cause(e));
    }

    private boolean isLargeFile(String name) {
        Path path = host.directory().resolve(name);
        return !name.equals("-")
                && Files.isRegularFile(path)
                && Files.isReadable(path)
                && path.toFile().length() > BodyFiles.INLINE_BYTES;
    }

    private void copy(String name, BodyCollector collector) {
        try {
            file(name).writeTo(collector);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** The forms are content, =content, name=content, @file and name@file. */
    private void urlEncode(String argument, BodyCollector collector) {
        int mark = argument.contains("=") ? argument.indexOf('=') : argument.indexOf('@');
        String rest = argument.substring(mark + 1);
        if (mark > 0) {
            write(argument.substring(0, mark) + "=", collector);
        }
        Body content = mark >= 0 && argument.charAt(mark) == '@' ? file(rest) : Body.of(rest);
        content.scan(piece -> {
            byte[] bytes = new byte[piece.remaining()];
            piece.get(bytes);
            write(Url.encode(bytes).replace("%20", "+"), collector);
        });
    }

    private static void write(String text, BodyCollector collector) {
        byte[] bytes = Text.bytes(text);
        collector.write(bytes, 0, bytes.length);
    }
}
