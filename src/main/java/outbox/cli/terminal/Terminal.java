package outbox.cli.terminal;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import outbox.body.Text;

/** Makes text safe to show, and makes it fit. */
public final class Terminal {
    private Terminal() {}

    public static String escape(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Text.isUnsafe(c)) {
                safe.append(escaped(c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    private static String escaped(char c) {
        return switch (c) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default ->
                c < 0x100
                        ? "\\x" + HexFormat.of().toHexDigits((byte) c)
                        : "\\u" + HexFormat.of().toHexDigits(c);
        };
    }

    /** Escaped, and cut to {@code width}. */
    public static String fit(String text, int width) {
        String safe = escape(text);
        return safe.length() <= width ? safe : safe.substring(0, Math.max(0, width - 3)) + "...";
    }

    public static String pad(String text, int width) {
        return text + " ".repeat(Math.max(0, width - text.length()));
    }

    /** Never folds inside backquotes, so that a command stays whole to be copied. */
    static List<String> fold(String text, int width) {
        List<String> lines = new ArrayList<>();
        String indent = " ".repeat(text.length() - text.stripLeading().length() + 2);
        String rest = text;
        while (rest.length() > width) {
            int cut = -1;
            boolean quoted = false;
            for (int i = indent.length() + 1; i < rest.length() && (i <= width || cut < 0); i++) {
                quoted ^= rest.charAt(i - 1) == '`';
                cut = rest.charAt(i) == ' ' && !quoted ? i : cut;
            }
            if (cut < 0) {
                break;
            }
            lines.add(rest.substring(0, cut));
            rest = indent + rest.substring(cut + 1);
        }
        lines.add(rest);
        return lines;
    }

    /** As one word of a shell command. */
    public static String shellWord(String text) {
        return text.matches("[\\w.:/@=+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
