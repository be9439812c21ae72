package outbox.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.transport.wire.Answer;

/** Replies that are HTML for people, which a gateway, a login or a portal sends where a server would not. */
final class Page {
    private static final int SNIFFED_BYTES = 2048;

    /**
     * A page's first tag, after a BOM, an XML declaration or comments. The group is atomic, or it could take for ever.
     */
    private static final Pattern DOCUMENT = Pattern.compile(
            "(?is)(?>[\\s\\xef\\xbb\\xbf]|<\\?xml.*?>|<!--.*?-->)*+<(!doctype html|html|head|body|meta|script).*");

    private static final Pattern TAG = Pattern.compile("<[a-zA-Z!]");

    private Page() {}

    /** The type alone is not enough: many servers label a plain "OK" as HTML. */
    static boolean isPage(Answer.Reply reply) {
        if (reply.payload().length() == 0 && reply.payload().whole()) {
            return false;
        }
        boolean labelled = reply.mediaType().contains("html");
        if (labelled && !reply.payload().whole()) {
            return true;
        }
        String start = start(reply, SNIFFED_BYTES);
        if (start.isEmpty() || start.startsWith("{") || start.startsWith("[")) {
            return false;
        }
        return labelled ? TAG.matcher(start).find() : DOCUMENT.matcher(start).matches();
    }

    /** What a browser would show of it. */
    static String text(String html) {
        return html.replaceAll("(?is)<(head|style|script)\\b.*?</\\1>|<[^>]*>", " ")
                .strip();
    }

    /** Of the decoded body, a character for each byte. */
    static String start(Answer.Reply reply, int most) {
        Body body = reply.decoded();
        return new String(body.slice(0, Math.min(body.length(), most)).bytes(), ISO_8859_1);
    }
}
