package outbox.follow;

import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.regex.PatternSyntaxException;

/** One name of a pattern. As in a shell, a wildcard does not match a dot at the start. */
final class Glob {
    /** Java's matcher backtracks, so its time grows with a name's length to the power of the stars. */
    private static final int MOST_STARS = 6;

    private final String text;

    private final PathMatcher matcher;

    Glob(Path name) {
        text = name.toString();
        matcher = check(name);
    }

    /** @throws PatternSyntaxException if a bracket is left open, or there are too many stars */
    static PathMatcher check(Path name) {
        if (name.toString().chars().filter(c -> c == '*').count() > MOST_STARS) {
            throw new PatternSyntaxException("a name has more than " + MOST_STARS + " stars", name.toString(), -1);
        }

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
