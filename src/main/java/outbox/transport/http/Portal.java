package outbox.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.body.Json;
import outbox.model.Appearance;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;
import outbox.util.Failure;

/** Tells a captive portal, a sinkhole or a carrier's notice from the server: only they say the same to every path. */
final class Portal {
    private static final int SNIFFED_BYTES = 2048;

    /**
     * A page's first tag, after a BOM, an XML declaration or comments. The group is atomic, or it could take for ever.
     */
    private static final Pattern DOCUMENT = Pattern.compile(
            "(?is)(?>[\\s\\xef\\xbb\\xbf]|<\\?xml.*?>|<!--.*?-->)*+<(!doctype html|html|head|body|meta|script).*");

    private static final Pattern TAG = Pattern.compile("<[a-zA-Z!]");

    private static final Pattern TITLE = Pattern.compile("(?i)<title>([^<]*)");
    private static final String PAGE = "page";
    static final String REDIRECT = "redirect";

    private Portal() {}

    /**
     * The kind of success that this is, in a word. A page is known by its title too, since a portal's is HTML as well.
     */
    static String type(Answer.Reply reply, Url url) {
        byte[] start = start(reply);
        if (reply.mediaType().contains("json")
                || (start.length > 0 && (start[0] == '{' || start[0] == '[') && isJson(reply))) {
            return "json";
        }
        if (isPage(reply)) {
            return likeness(reply, url);
        }
        String type = reply.status() == 204 ? "none" : reply.mediaType().isEmpty() ? "untyped" : reply.mediaType();
        return type.substring(0, Math.min(type.length(), 60)).replace(' ', '_')
                + (sendsElsewhere(reply) ? "+" + REDIRECT : "");
    }

    static boolean isSuspected(Answer.Reply reply, Url url, Appearance known) {
        int status = reply.status();
        if (!reply.isSuccess()) {
            return (status == 302 || status == 303 || status == 307) && !upgrades(reply, url);
        }
        String type = type(reply, url);
        if (type.equals("json") || known.knows(type) || (status != 200 && !type.startsWith(PAGE))) {
            return false;
        }
        boolean emptyPage = type.contains("html") && reply.body().length() == 0;
        return !known.types().isEmpty()
                || type.startsWith(PAGE)
                || emptyPage
                || type.startsWith("image/")
                || sendsElsewhere(reply);
    }

    /** Equal for replies that say the same, apart from numbers, ids and the path that was asked for. */
    static String likeness(Answer.Reply reply, Url url) {
        return likeness(reply, url, url);
    }

    private static String likeness(Answer.Reply reply, Url asked, Url url) {
        if (reply.status() / 100 == 3) {
            return REDIRECT;
        }
        String text = reply.mediaType().startsWith("image/") ? "" : new String(start(reply), ISO_8859_1);
        Matcher title = TITLE.matcher(text);
        String words = (title.find() ? title.group(1) : text)
                .replace(asked.target().substring(1), "")
                .replace(url.target().substring(1), "")
                .replaceAll("[\\w-]*\\d[\\w-]*|[^a-zA-Z]", "");
        return (isPage(reply) ? PAGE : type(reply, url)) + ":" + Body.of(words).checksum();
    }

    /** Asks for a path that no server has, with none of the operation's credentials, and compares what comes. */
    static boolean isPresent(Call call, String likeness, Caller wire) throws NotSent {
        Url url = call.url()
                .withTarget("/outbox-portal-check-"
                        + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        List<Header> headers = call.headers().stream()
                .filter(header -> header.is("Host") || header.is("User-Agent"))
                .toList();
        if (!(wire.call(new Call(
                        "GET",
                        url,
                        headers,
                        null,
                        call.tls(),
                        call.timeout(),
                        call.options()
                                .without(Options.Name.TARGET)
                                .without(Options.Name.DIGEST)
                                .without(Options.Name.ANY_AUTH),
                        List.of()))
                instanceof Answer.Reply reply)) {
            return true;
        }
        boolean login = likeness.startsWith(PAGE) || likeness.contains(REDIRECT);
        boolean alike = likeness(reply, url, call.url()).equals(likeness);
        int status = reply.status();
        if (reply.isSuccess()) {
            return (login && isPage(reply)) || alike;
        }
        return status == 511
                || (status / 100 == 3 && login && !upgrades(reply, url))
                || ((status == 403 || status == 429 || status == 503)
                        && reply.body().length() > 0
                        && alike);
    }

    /** @param sent the operation went out, and the reply may have been its server's after all */
    static Outcome outcome(String likeness, boolean sent) {
        String detail =
                "a captive portal or a sinkhole seems to be in the way; if it is the server's own reply, set portal_check = false";
        Set<Outcome.Mark> marks = EnumSet.of(Outcome.Mark.PORTAL, Outcome.Mark.SILENT);
        if (sent) {
            marks.add(Outcome.Mark.UNANSWERED);
        }
        return new Outcome(Outcome.Type.UNAVAILABLE, null, detail, Body.EMPTY, Duration.ZERO, marks).with(0, likeness);
    }

    /** The type alone is not enough: many servers label a plain "OK" as HTML. */
    static boolean isPage(Answer.Reply reply) {
        boolean labelled = reply.mediaType().contains("html");
        byte[] body = start(reply);
        if (labelled
                && (!reply.whole()
                        || (body.length > 0 && !reply.header("content-encoding").isEmpty()))) {
            return true;
        }
        if (body.length == 0 || body[0] == '{' || body[0] == '[') {
            return false;
        }
        String start = new String(body, ISO_8859_1);
        return labelled ? TAG.matcher(start).find() : DOCUMENT.matcher(start).matches();
    }

    private static boolean isJson(Answer.Reply reply) {
        try {
            Json.check(reply.decoded());
            return true;
        } catch (Failure e) {
            return false;
        }
    }

    private static boolean sendsElsewhere(Answer.Reply reply) {
        return reply.status() == 200 && !(reply.header("refresh") + reply.header("location")).isEmpty();
    }

    private static byte[] start(Answer.Reply reply) {
        Body body = reply.decoded();
        return body.slice(0, Math.min(body.length(), SNIFFED_BYTES)).bytes();
    }

    static boolean upgrades(Answer.Reply reply, Url url) {
        try {
            Url location = Url.parse(reply.header("location"));
            return location.secure() && location.host().equals(url.host());
        } catch (Failure notAbsolute) {
            return false;
        }
    }
}
