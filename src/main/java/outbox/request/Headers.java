package outbox.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.util.Limits;

/** An ordered list of headers, held as the text that the store keeps: a line each, "?" before an implied one. */
public record Headers(String text) {
    public static final Headers NONE = new Headers("");

    public static Headers of(List<Header> headers) {
        StringBuilder text = new StringBuilder();
        for (Header header : headers) {
            text.append(header.implied() ? "?" : "")
                    .append(header.name())
                    .append(':')
                    .append(header.value())
                    .append('\n');
        }
        if (text.toString().getBytes(UTF_8).length > Limits.HEADER_BYTES) {
            throw Limits.headersTooLarge();
        }
        return new Headers(text.toString());
    }

    public List<Header> list() {
        List<Header> headers = new ArrayList<>();
        for (int start = 0, end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
            boolean implied = text.charAt(start) == '?';
            int colon = text.indexOf(':', start);
            if (colon > start && colon < end) {
                headers.add(new Header(
                        text.substring(implied ? start + 1 : start, colon), text.substring(colon + 1, end), implied));
            }
        }
        return headers;
    }

    public @Nullable Header find(String name) {
        for (Header header : list()) {
            if (header.is(name)) {
                return header;
            }
        }
        return null;
    }

    /** These headers, with each of {@code newer} in place of all that have its name. */
    public Headers with(List<Header> newer) {
        List<Header> headers = list();
        for (Header header : newer) {
            headers.removeIf(old -> old.is(header.name()));
        }
        headers.addAll(newer);
        return of(headers);
    }

    public Headers without(String name) {
        List<Header> headers = list();
        headers.removeIf(header -> header.is(name));
        return of(headers);
    }

    /** Names alone, which is all that a receipt keeps. */
    public Headers names() {
        StringBuilder names = new StringBuilder();
        for (Header header : list()) {
            names.append(header.name()).append(":\n");
        }
        return new Headers(names.toString());
    }
}
