package outbox.util;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Something that the user can understand and act on. The command line prints it as a sentence and an exit code. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Type {
        USAGE,
        DATA,
        BAD_URL,
        BAD_SCHEME,
        TOO_LARGE,
        CONFLICT,
        MISSING,
        FULL,
        STORE,
        PAUSED,
        CONFIG
    }

    private final Type type;

    public Failure(Type type, String message) {
        super(message);
        this.type = type;
    }

    public static Failure usage(String message) {
        return new Failure(Type.USAGE, message);
    }

    public static Failure data(String message) {
        return new Failure(Type.DATA, message);
    }

    public static Failure config(String message) {
        return new Failure(Type.CONFIG, message);
    }

    public Type type() {
        return type;
    }

    public String sentence() {
        return requireNonNull(getMessage());
    }

    /** The same failure, said of one place in the input. */
    public Failure at(String place) {
        return new Failure(type, place + ": " + sentence());
    }

    /** Why an operation on a file or socket failed, in the system's words and without class names. */
    public static String cause(Exception e) {
        if (e instanceof UncheckedIOException unchecked) {
            return cause(requireNonNull(unchecked.getCause()));
        }
        if (e instanceof NoSuchFileException) {
            return "no such file";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        String words = e instanceof FileSystemException file ? file.getReason() : e.getMessage();
        return words == null ? e.getClass().getSimpleName() : words;
    }
}
