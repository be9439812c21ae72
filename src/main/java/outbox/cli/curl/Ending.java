package outbox.cli.curl;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Reply;
import outbox.cli.args.Arguments;
import outbox.request.Content;
import outbox.request.Url;

/**
 * How a transfer ended, for the script that asked for it.
 *
 * @param status zero if there was no reply
 * @param exit curl's code for it; zero if it did not fail
 * @param error what failed; empty if nothing did
 */
public record Ending(Content sent, int status, Reply reply, int exit, String error) {
    static final int HTTP_ERROR = 22;
    private static final int QUEUED = 202;
    public static final int PARTIAL = 18;
    private static final int TOO_MANY_REDIRECTS = 47;
    private static final int BROKEN = 56;

    /** curl's exit codes, by the words in which the transport reports their causes. */
    private static final List<Map.Entry<String, Integer>> CAUSES = List.of(
            Map.entry("via the proxy .*cannot resolve", 5),
            Map.entry("cannot resolve", 6),
            Map.entry("timed out|the runner stopped", 28),
            Map.entry("TLS: .*[cC]ertificate", 60),
            Map.entry("TLS: ", 35),
            Map.entry("closed the connection", 52),
            Map.entry("not HTTP", 1),
            Map.entry("refused|unreachable|no route", 7));

    public static Ending queued(Content sent, long id) {
        String head = "HTTP/1.1 " + QUEUED + " Accepted\r\nContent-Length: 0\r\nOutbox-Id: " + id + "\r\n\r\n";
        return new Ending(sent, QUEUED, Reply.ofHead(head), 0, "");
    }

    /** {@code status} is null if there was no reply, and then {@code error} says why. */
    public static Ending of(Content sent, @Nullable Integer status, Reply reply, String error, Arguments arguments) {
        if (status == null) {
            int exit = CAUSES.stream()
                    .filter(cause ->
                            Pattern.compile(cause.getKey()).matcher(error).find())
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .orElse(BROKEN);
            return new Ending(sent, 0, Reply.NONE, exit, error);
        }
        Reply whole = reply.heads().isEmpty()
                ? new Reply("", "HTTP/1.1 " + status + " \r\n\r\n", reply.body(), reply.cut())
                : reply;
        if (status >= 400 && arguments.has(CurlOptions.FAIL, CurlOptions.FAIL_WITH_BODY)) {
            return new Ending(sent, status, whole, HTTP_ERROR, "The requested URL returned error: " + status);
        }
        if (status / 100 == 3 && !whole.header("location").isEmpty() && arguments.has(CurlOptions.LOCATION)) {
            return new Ending(sent, status, whole, TOO_MANY_REDIRECTS, "the last redirect could not be followed");
        }
        return new Ending(sent, status, whole, 0, "");
    }

    /** A download that broke off has failed. An operation has not, and must not be sent again. */
    public Ending asDownload() {
        return exit == 0 && reply.cut() ? new Ending(sent, status, reply, PARTIAL, "the reply broke off") : this;
    }

    String url() {
        return reply.fact(
                "url_effective",
                Url.isRelative(sent.url()) ? sent.url() : Url.parse(sent.url()).text());
    }
}
