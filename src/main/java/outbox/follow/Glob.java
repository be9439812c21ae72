package outbox.follow;

import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.regex.PatternSyntaxException;

/** One name of a pattern. As in a shell, a wildcard does not match a dot at the start. */
final class Glob {
    private final String text;
    private final PathMatcher matcher;

    Glob(Path name) {
        text = name.toString();
        matcher = check(name);
    }

    /** @throws PatternSyntaxException if a bracket is left open */
    static PathMatcher check(Path name) {
        return name.getFileSystem().getPathMatcher("glob:" + name);
    }

    boolean isLiteral() {
        return text.chars().noneMatch(c -> "*?[{".indexOf(c) >= 0);
    }

    boolean matches(Path name) {
        String given = name.toString();
        if (given.equals(text)) {
            return true;
        }
        return (text.startsWith(".") || !given.startsWith(".")) && matcher.matches(name);
    }
}
