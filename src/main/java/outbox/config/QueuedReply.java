package outbox.config;

import static java.util.Objects.requireNonNullElse;

import outbox.body.Body;
import outbox.body.RawReply;
import outbox.request.Header;
import outbox.util.Failure;

/** What a caller sees in place of the server's reply while its request is queued. */
public record QueuedReply(int status, String body) {
    public static final QueuedReply DEFAULT = new QueuedReply(202, "");

    public static int status(String text) {
        if (!text.matches("[2-5]\\d\\d")) {
            throw Failure.data("\"" + text + "\" is not a status from 200 to 599");
        }
        return Integer.parseInt(text);
    }

    public static QueuedReply of(KindConfig kind) {
        return requireNonNullElse(kind.features().get(QueuedReply.class), DEFAULT);
    }

    /** The id is the one thing by which a caller can tell it from the server's. */
    public RawReply standingInFor(long id) {
        Body bytes = Body.of(body);
        String head = "HTTP/1.1 " + status + " " + reason() + "\r\n"
                + (body.isEmpty() ? "" : "Content-Type: " + type() + "\r\n")
                + "Content-Length: " + bytes.length() + "\r\nOutbox-Id: " + id + "\r\n\r\n";
        return new RawReply("", head, bytes, false);
    }

    private String reason() {
        return switch (status) {
            case 200 -> "OK";
            case 202 -> "Accepted";
            default -> "Queued";
        };
    }

    private String type() {
        return body.startsWith("{") || body.startsWith("[") ? Header.JSON : "text/plain; charset=utf-8";
    }
}
