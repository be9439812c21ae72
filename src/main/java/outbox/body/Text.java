package outbox.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/** Text as people save it, and as messages quote it. */
public final class Text {
    private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    /** A byte of an argument that is not UTF-8 is carried as this private-use character plus its value. */
    private static final int RAW = 0x10fe00;

    private Text() {}

    /** As UTF-8, but for the bytes that {@link #of} could not decode. */
    public static byte[] bytes(String text) {
        if (text.indexOf(Character.highSurrogate(RAW)) < 0) {
            return text.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        text.codePoints()
                .forEach(code -> bytes.writeBytes(
                        code >> 7 == (RAW >> 7) + 1
                                ? new byte[] {(byte) code}
                                : Character.toString(code).getBytes(UTF_8)));
        return bytes.toByteArray();
    }

    /** Any bytes as text, so that {@link #bytes} gives them back. */
    public static String of(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(2 * bytes.length);
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(in, out, true).isError()) {
            out.put(Character.toChars(RAW + (in.get() & 0xff)));
        }
        // A replacement character that was really there must not pass for one that the JVM put in.
        return out.flip()
                .toString()
                .replace("\ufffd", new String(new int[] {RAW + 0xef, RAW + 0xbf, RAW + 0xbd}, 0, 3));
    }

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

    /** Control characters, and those that reverse the direction of text. */
    public static boolean isUnsafe(char c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }

    public static boolean isUtf8(byte[] bytes) {
        return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
    }
}
