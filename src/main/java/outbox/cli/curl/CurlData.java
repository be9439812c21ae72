package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import outbox.body.Body;
import outbox.cli.session.Session;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Failure;
import outbox.util.Limits;

/** Bodies from curl's data flags. Unlike curl's {@code -d}, a file keeps its line ends. */
public final class CurlData {
    public enum Style {
        PLAIN,
        RAW,
        JSON,
        URL_ENCODED
    }

    public record Piece(Style style, String argument) {}

    private final Path directory;
    private final InputStream stdin;
    private final Folder folder;

    private CurlData(Session session) {
        directory = session.host.directory();
        stdin = session.host.in();
        folder = session.store.folder();
    }

    public static CurlData of(Session session) {
        return new CurlData(session);
    }

    /** The pieces joined by "&amp;", except that JSON follows on directly. */
    public Body join(List<Piece> pieces) {
        Spool spool = new Spool(folder);
        for (Piece piece : pieces) {
            if (spool.length() > 0 && piece.style != Style.JSON) {
                spool.write('&');
            }
            String argument = piece.argument;
            if (piece.style == Style.URL_ENCODED) {
                urlEncode(argument, spool);
            } else if (piece.style != Style.RAW && argument.startsWith("@")) {
                copy(argument.substring(1), spool);
            } else {
                write(argument, spool);
            }
        }
        return spool.body();
    }

    /** A copy of a file, or of stdin for "-". */
    public Body file(String name) {
        Spool spool = new Spool(folder);
        copy(name, spool);
        return spool.body();
    }

    /** The piece as a stream, for {@code --lines}. */
    public InputStream stream(Piece piece) {
        boolean named = piece.style != Style.RAW && piece.argument.startsWith("@");
        return named
                ? open(piece.argument.substring(1))
                : Body.of(piece.argument).open();
    }

    /** A file, or stdin for "-". */
    public InputStream open(String name) {
        if (name.equals("-")) {
            return stdin;
        }
        File file = directory.resolve(name).toFile();
        try {
            // Not Files.newInputStream, whose available() fails on a pipe.
            return new FileInputStream(file);
        } catch (FileNotFoundException e) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "cannot read " + name + ": "
                            + (!file.exists()
                                    ? "no such file"
                                    : file.isDirectory() ? "it is a directory" : "permission denied"));
        }
    }

    public static Failure unreadable(String name, IOException e) {
        return new Failure(
                Failure.Type.STORE, "cannot read " + (name.equals("-") ? "stdin" : name) + ": " + Failure.cause(e));
    }

    private void copy(String name, Spool spool) {
        if (!name.equals("-") && directory.resolve(name).toFile().length() > Limits.BODY_BYTES + 3) {
            throw Limits.bodyTooLarge();
        }
        InputStream in = open(name);
        try {
            in.transferTo(spool);
            if (!name.equals("-")) {
                in.close();
            }
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** The forms are content, =content, name=content, @file and name@file. */
    private void urlEncode(String argument, Spool spool) {
        int mark = argument.contains("=") ? argument.indexOf('=') : argument.indexOf('@');
        String rest = argument.substring(mark + 1);
        if (mark > 0) {
            write(argument.substring(0, mark) + "=", spool);
        }
        Body content = mark >= 0 && argument.charAt(mark) == '@' ? file(rest) : Body.of(rest);
        content.scan(piece -> {
            byte[] bytes = new byte[piece.remaining()];
            piece.get(bytes);
            write(Url.encode(bytes).replace("%20", "+"), spool);
        });
    }

    private static void write(String text, Spool spool) {
        byte[] bytes = text.getBytes(UTF_8);
        spool.write(bytes, 0, bytes.length);
    }
}
