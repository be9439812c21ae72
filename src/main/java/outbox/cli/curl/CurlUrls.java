package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.body.Text;
import outbox.request.Url;
import outbox.util.Limits;

/** What curl adds to a URL as it was typed. */
final class CurlUrls {
    private CurlUrls() {}

    static String withQuery(String url, Body query) {
        if (query.length() > Limits.URL_CHARS) {
            throw Limits.urlTooLong();
        }
        String base = url.split("#", -1)[0];
        String added = withLowerEscapes(Text.withoutLineEnds(Text.of(query.bytes())));
        if (added.isEmpty()) {
            return base;
        }
        if (!base.contains("?")) {
            return base + "?" + added;
        }
        return base.endsWith("?") || base.endsWith("&") ? base + added : base + "&" + added;
    }

    /** A URL that names no file takes the name of the one that is uploaded. */
    static String withFileName(String url, String file, boolean asCurl) {
        int pathEnd = Url.withoutQuery(url).length();
        boolean noPath = url.contains("://") && Url.authorityEnd(url) == pathEnd;
        if (!(noPath || url.startsWith("/", pathEnd - 1))) {
            return url;
        }
        String name = Url.encode(file.substring(file.lastIndexOf('/') + 1).getBytes(UTF_8));
        name = asCurl ? withLowerEscapes(name) : name;
        return url.substring(0, pathEnd) + (noPath ? "/" : "") + name + url.substring(pathEnd);
    }

    /** As curl 7 sends them. */
    private static String withLowerEscapes(String text) {
        return Pattern.compile("%\\p{XDigit}{2}")
                .matcher(text)
                .replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT));
    }
}
