package outbox.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Wire;
import outbox.util.Failure;

/** Tells a captive portal from a server that answers with a page: only the portal has a page for every path. */
final class Portal {
    private static final int SNIFFED_BYTES = 2048;

    /**
     * A page's first tag, after a BOM, an XML declaration or comments. The group is atomic, or it could take for ever.
     */
    private static final Pattern DOCUMENT = Pattern.compile(
            "(?is)(?>[\\s\\xef\\xbb\\xbf]|<\\?xml.*?>|<!--.*?-->)*+<(!doctype html|html|head|body|meta|script).*");

    private static final Pattern TAG = Pattern.compile("<[a-zA-Z!]");

    private Portal() {}

    static boolean isSuspected(Answer.Reply reply, Url url) {
        int status = reply.status();
        return reply.isSuccess()
                ? isPage(reply)
                : (status == 302 || status == 303 || status == 307) && !upgrades(reply, url);
    }

    /** Asks for a path that no server has, with none of the operation's credentials. */
    static boolean isPresent(Call call, Wire wire) throws NotSent {
        Url url = call.url()
                .withTarget("/outbox-portal-check-"
                        + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        List<Header> headers = call.headers().stream()
                .filter(header -> header.is("Host") || header.is("User-Agent"))
                .toList();
        if (!(wire.call(new Call("GET", url, headers, null, call.tls(), call.timeout()))
                instanceof Answer.Reply reply)) {
            return true;
        }
        return reply.isSuccess()
                ? isPage(reply)
                : reply.status() == 511 || (reply.status() / 100 == 3 && !upgrades(reply, url));
    }

    /** @param sent the operation went out, and the page may have been its server's after all */
    static Outcome outcome(boolean sent) {
        String detail =
                "a captive portal seems to be in the way; if it is the server's own page, set portal_check = false";
        return sent
                ? Outcome.of(
                        Outcome.Type.UNAVAILABLE,
                        detail,
                        Outcome.Mark.PORTAL,
                        Outcome.Mark.SILENT,
                        Outcome.Mark.UNANSWERED)
                : Outcome.of(Outcome.Type.UNAVAILABLE, detail, Outcome.Mark.PORTAL, Outcome.Mark.SILENT);
    }

    /** The type alone is not enough: many servers label a plain "OK" as HTML. */
    static boolean isPage(Answer.Reply reply) {
        boolean labelled = reply.header("content-type").toLowerCase(Locale.ROOT).contains("html");
        byte[] body = reply.body().bytes();
        if (labelled
                && (!reply.whole()
                        || (body.length > 0 && !reply.header("content-encoding").isEmpty()))) {
            return true;
        }
        if (body.length == 0 || body[0] == '{' || body[0] == '[') {
            return false;
        }
        String start = new String(body, 0, Math.min(body.length, SNIFFED_BYTES), ISO_8859_1);
        return labelled ? TAG.matcher(start).find() : DOCUMENT.matcher(start).matches();
    }

    private static boolean upgrades(Answer.Reply reply, Url url) {
        try {
            Url location = Url.parse(reply.header("location"));
            return location.secure() && location.host().equals(url.host());
        } catch (Failure notAbsolute) {
            return false;
        }
    }
}
