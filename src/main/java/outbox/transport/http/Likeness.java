package outbox.transport.http;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.model.Appearance;
import outbox.request.Url;
import outbox.transport.wire.Answer;
import outbox.util.Failure;

/** What a reply looks like, in one word. */
final class Likeness {
    static final String JSON = "json";
    static final String PAGE = Appearance.PAGE;
    static final String REDIRECT = Appearance.REDIRECT;

    private static final int READ_BYTES = 16 << 10;
    private static final int COMPARED_WORDS = 30;
    private static final Pattern TITLE = Pattern.compile("(?i)<title[^>]*>\\s*([^<\\s][^<]*)");

    private static final int STUB_BYTES = 2 << 10;

    /** In a Refresh header or tag, or in a script. */
    private static final Pattern REFRESH = Pattern.compile(
            "(?i)(?:\\b[01]\\s*;\\s*url\\s*=\\s*['\"]?|\\blocation(?:\\.href)?\\s*=\\s*['\"]|\\blocation\\.replace\\(['\"])([^'\"\\s>]+)");

    /** Numbers, ids, nonces, paths and URLs, which a portal changes from one reply to the next. */
    private static final Pattern VARIES = Pattern.compile("[\\d/%=]|[a-z][A-Z].*[a-z][A-Z]|\\w{16}");

    private Likeness() {}

    /** The sort of success that it is. A page is known by its words too, since a portal's is HTML as well. */
    static String type(Answer.Reply reply) {
        if (isJson(reply)) {
            return JSON;
        }
        return Page.isPage(reply) ? PAGE + ":" + words(reply) : label(reply);
    }

    /** Equal for replies with the same title or text, and for redirects to much the same place. */
    static String of(Answer.Reply reply, Url asked) {
        Url location = Redirects.location(reply, asked);
        return location != null
                ? ofRedirect(location)
                : (Page.isPage(reply) ? PAGE : label(reply)) + ":" + words(reply);
    }

    /** A page that sends a browser on is like a redirect as well. */
    static List<String> all(Answer.Reply reply, Url asked) {
        Url target = reply.isSuccess() ? refreshTarget(reply, asked) : null;
        return target == null ? List.of(of(reply, asked)) : List.of(of(reply, asked), ofRedirect(target));
    }

    /** The sort of redirect that it is. Its origin counts exactly, since a known type gets no check. */
    static String type(Url location) {
        return ofRedirect(location) + ":" + Body.of(location.origin()).checksum();
    }

    private static String ofRedirect(Url location) {
        String path = Url.withoutQuery(location.target()).split("(?i)https?(:|%3a)", 2)[0];
        return REDIRECT + ":" + checksum((location.host() + path).split("[./;]", -1));
    }

    /** A 200 that tells a browser to go elsewhere. */
    static boolean sendsElsewhere(Answer.Reply reply) {
        return reply.status() == 200 && !(reply.header("refresh") + reply.header("location")).isEmpty();
    }

    /** Where a reply that is only a stub sends a browser at once; null if it does not. */
    private static @Nullable Url refreshTarget(Answer.Reply reply, Url asked) {
        String stub = reply.payload().length() <= STUB_BYTES ? Page.start(reply, STUB_BYTES) : "";
        Matcher target = REFRESH.matcher(reply.header("refresh") + "\n" + stub);
        try {
            return target.find() ? asked.resolve(target.group(1)) : null;
        } catch (Failure notHttp) {
            return null;
        }
    }

    private static String label(Answer.Reply reply) {
        if (reply.status() == 204) {
            return "none";
        }
        String type = reply.mediaType().isEmpty() ? "untyped" : reply.mediaType();
        String word = type.substring(0, Math.min(type.length(), 60)).replace(' ', '_');
        return sendsElsewhere(reply) ? word + "+" + REDIRECT : word;
    }

    private static long words(Answer.Reply reply) {
        if (reply.mediaType().startsWith("image/")) {
            return 0;
        }
        String start = Page.start(reply, READ_BYTES);
        Matcher title = TITLE.matcher(start);
        return checksum((title.find() ? title.group(1) : Page.text(start)).split("\\s+", -1));
    }

    private static long checksum(String[] words) {
        String steady = Stream.of(words)
                .filter(word -> !word.isEmpty() && !VARIES.matcher(word).find())
                .limit(COMPARED_WORDS)
                .collect(Collectors.joining(" "));
        return Body.of(steady).checksum();
    }

    private static boolean isJson(Answer.Reply reply) {
        if (reply.mediaType().contains("json")) {
            return true;
        }
        String first = reply.decoded().length() == 0 ? "" : Page.start(reply, 1);
        if (!first.equals("{") && !first.equals("[")) {
            return false;
        }
        try {
            Json.check(reply.decoded());
            return true;
        } catch (Failure e) {
            return false;
        }
    }
}
