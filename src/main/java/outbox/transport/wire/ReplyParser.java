package outbox.transport.wire;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.io.HttpMessageParser;
import org.apache.hc.core5.http.io.SessionInputBuffer;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.util.CharArrayBuffer;
import org.jspecify.annotations.Nullable;
import outbox.util.Numbers;

/** Reads the head of a reply as curl does: the status line decides, however sloppy the headers after it are. */
final class ReplyParser implements HttpMessageParser<ClassicHttpResponse> {
    /** Marks a reply whose headers broke off. No server can send a header of this name. */
    static final String BROKEN = ":broken";

    /** Holds the head as it came. */
    static final String HEAD = ":head";

    private static final Pattern STATUS = Pattern.compile(
            "HTTP/(\\d)(?:\\.(\\d))? +([1-9]\\d\\d)(?!\\d)\\s*(.*)", Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
    private static final int MOST_BYTES = 300 << 10;
    private static final int MOST_BLANK_LINES = 10;

    @Override
    public @Nullable ClassicHttpResponse parse(SessionInputBuffer buffer, InputStream in)
            throws IOException, HttpException {
        String line = line(buffer, in);
        for (int i = 0; i < MOST_BLANK_LINES && line != null && line.isBlank(); i++) {
            line = line(buffer, in);
        }
        if (line == null) {
            return null;
        }
        Matcher status = STATUS.matcher(line);
        if (!status.matches()) {
            throw new ParseException("no status line");
        }
        ClassicHttpResponse response = new BasicClassicHttpResponse(Integer.parseInt(status.group(3)), status.group(4));
        response.setVersion("0".equals(status.group(2)) ? HttpVersion.HTTP_1_0 : HttpVersion.HTTP_1_1);
        StringBuilder head = new StringBuilder(256).append(line).append("\r\n");
        if (!readHeaders(buffer, in, response, head)) {
            response.setHeader(BROKEN, "");
            response.setHeader("Connection", "close");
        }
        if (!hasPlainLength(response)) {
            mendFraming(response);
        }
        response.addHeader(HEAD, head.append("\r\n").toString());
        return response;
    }

    /** Says whether they came to their end. A line that is no header is passed over. */
    private static boolean readHeaders(
            SessionInputBuffer buffer, InputStream in, ClassicHttpResponse response, StringBuilder head) {
        try {
            for (String line; head.length() < MOST_BYTES && (line = line(buffer, in)) != null; ) {
                if (line.isEmpty()) {
                    return true;
                }
                head.append(line).append("\r\n");
                int colon = line.indexOf(':');
                if (colon > 0 && !Character.isWhitespace(line.charAt(0))) {
                    response.addHeader(
                            line.substring(0, colon).strip(),
                            line.substring(colon + 1).strip());
                }
            }
            return false;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean hasPlainLength(ClassicHttpResponse response) {
        NameValuePair[] lengths = response.getHeaders("Content-Length");
        return lengths.length == 1 && isLength(lengths[0].getValue()) && !response.containsHeader("Transfer-Encoding");
    }

    private static boolean isLength(String text) {
        return Numbers.isDigits(text) && text.length() < 19;
    }

    /** Leaves one way to find the end of the body. Where the headers give none, that is the end of the connection. */
    private static void mendFraming(ClassicHttpResponse response) {
        boolean chunked = values(response, "Transfer-Encoding").contains("chunked");
        Set<String> lengths = values(response, "Content-Length");
        String length = String.join(",", lengths);
        response.removeHeaders("Transfer-Encoding");
        response.removeHeaders("Content-Length");
        if (chunked) {
            response.addHeader("Transfer-Encoding", "chunked");
        } else if (isLength(length)) {
            response.addHeader("Content-Length", length);
        }
    }

    private static Set<String> values(ClassicHttpResponse response, String name) {
        Set<String> values = new HashSet<>();
        for (NameValuePair header : response.getHeaders(name)) {
            for (String value : header.getValue().split(",", -1)) {
                values.add(value.strip().toLowerCase(Locale.ROOT));
            }
        }
        return values;
    }

    private static @Nullable String line(SessionInputBuffer buffer, InputStream in) throws IOException {
        CharArrayBuffer line = new CharArrayBuffer(64);
        return buffer.readLine(line, in) < 0 ? null : line.toString();
    }
}
