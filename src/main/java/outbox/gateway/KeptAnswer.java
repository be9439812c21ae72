package outbox.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.model.Operation;
import outbox.request.Header;
import outbox.request.KeptReply;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.store.tables.Transaction;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * The reply to an operation that has ended, as far as the store has it: for a repeated key, or a reply that broke off.
 * Like the queued reply it has {@code Outbox-Id}, since it is not the server's word for word.
 */
final class KeptAnswer {
    private KeptAnswer() {}

    /** {@code path} is that of the request, under the kind's url. */
    static Reply of(Transaction transaction, Operation operation, int status, String path) {
        KeptReply kept = transaction.receipts().keptReply(operation.id());
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + "\r\nOutbox-Id: " + operation.id() + "\r\n");
        kept.head().lines().filter(line -> !line.startsWith(":")).forEach(line -> head.append(line + "\r\n"));
        Body body = kept.bytes().length() > 0
                ? kept.bytes()
                : wholeOrNothing(transaction.operations().reply(operation));
        if (isJson(body)) {
            head.append(Header.CONTENT_TYPE + ": " + Header.JSON + "\r\n");
        }
        // The store has masked all secrets but those that are part of the address.
        List<String> secrets =
                kept.base().isEmpty() ? List.of() : Secrets.in(Links.basePath(Url.parse(kept.base()), path), List.of());
        return new Reply(status, new String(Text.bytes(head.toString()), ISO_8859_1), body, kept.base(), secrets);
    }

    private static Body wholeOrNothing(byte[] start) {
        return start.length < Limits.KEPT_REPLY_BYTES ? Body.of(start) : Body.EMPTY;
    }

    private static boolean isJson(Body body) {
        try {
            Json.check(body);
            return true;
        } catch (Failure otherText) {
            return false;
        }
    }
}
