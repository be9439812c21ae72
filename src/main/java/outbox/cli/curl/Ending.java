package outbox.cli.curl;

import outbox.body.RawReply;
import outbox.cli.args.Arguments;
import outbox.config.QueuedReply;
import outbox.model.Cause;
import outbox.request.Content;
import outbox.request.Url;

/**
 * How a transfer ended, for the script that asked for it.
 *
 * @param status zero if there was no reply
 * @param exit curl's code for it; zero if it did not fail
 * @param error what failed; empty if nothing did
 */
public record Ending(Content sent, int status, RawReply reply, int exit, String error) {
    static final int HTTP_ERROR = 22;

    public static final int PARTIAL = 18;
    private static final int TOO_MANY_REDIRECTS = 47;

    public static Ending queued(Content sent, long id, QueuedReply standIn, Arguments arguments) {
        return answered(sent, standIn.status(), standIn.standingInFor(id), arguments);
    }

    /** No reply came. */
    public static Ending failed(Content sent, Cause cause, String error) {
        return new Ending(sent, 0, RawReply.NONE, exitCode(cause), error);
    }

    public static Ending answered(Content sent, int status, RawReply reply, Arguments arguments) {
        RawReply whole = reply.heads().isEmpty()
                ? new RawReply("", "HTTP/1.1 " + status + " \r\n\r\n", reply.body(), reply.cut())
                : reply;
        if (status >= 400 && arguments.has(CurlOptions.FAIL, CurlOptions.FAIL_WITH_BODY)) {
            return new Ending(sent, status, whole, HTTP_ERROR, "The requested URL returned error: " + status);
        }
        if (status / 100 == 3 && !whole.header("location").isEmpty() && arguments.has(CurlOptions.LOCATION)) {
            return new Ending(sent, status, whole, TOO_MANY_REDIRECTS, "the last redirect could not be followed");
        }
        return new Ending(sent, status, whole, 0, "");
    }

    /**
     * A request that is not kept has failed if its reply broke off. An operation has not, and must not be sent again.
     */
    public Ending asUnkept() {
        return exit == 0 && reply.cut() ? new Ending(sent, status, reply, PARTIAL, "the reply broke off") : this;
    }

    private static int exitCode(Cause cause) {
        return switch (cause) {
            case NOT_HTTP -> 1;
            case PROXY_DNS -> 5;
            case DNS -> 6;
            case CONNECT -> 7;
            case TIMEOUT, STOPPED -> 28;
            case TLS -> 35;
            case EMPTY_REPLY -> 52;
            case PROXY, OTHER -> 56;
            case CERTIFICATE -> 60;
        };
    }

    String url() {
        return reply.fact(
                "url_effective",
                Url.isRelative(sent.url()) ? sent.url() : Url.parse(sent.url()).text());
    }
}
