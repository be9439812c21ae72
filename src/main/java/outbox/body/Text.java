package outbox.body;

import java.util.Arrays;

/** Text as people save it, and as messages quote it. */
public final class Text {
    private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private Text() {}

    public static String withoutBom(String text) {
        return !text.isEmpty() && text.charAt(0) == 0xfeff ? text.substring(1) : text;
    }

    public static Body withoutBom(Body body) {
        boolean marked = body.length() >= BOM.length
                && Arrays.equals(body.slice(0, BOM.length).bytes(), BOM);
        return marked ? body.slice(BOM.length, body.length()) : body;
    }

    public static String withoutLineEnds(String text) {
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
            end--;
        }
        return text.substring(0, end);
    }

    /** On one line, and no longer than {@code most}. */
    public static String shorten(String text, int most) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < text.length() && line.length() <= most; i++) {
            if (!Character.isWhitespace(text.charAt(i))) {
                line.append(i > 0 && !line.isEmpty() && Character.isWhitespace(text.charAt(i - 1)) ? " " : "")
                        .append(text.charAt(i));
            }
        }
        if (line.length() <= most) {
            return line.toString();
        }
        return line.substring(0, Character.isHighSurrogate(line.charAt(most - 4)) ? most - 4 : most - 3) + "...";
    }
}
