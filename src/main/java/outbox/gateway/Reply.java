package outbox.gateway;

import java.util.List;
import outbox.body.Body;
import outbox.body.RawReply;
import outbox.config.KindConfig;
import outbox.config.QueuedReply;

/**
 * What a program is to get, before it is made fit for that.
 *
 * @param head the status line and the headers, a character for each byte
 * @param from the URL that gave it; empty if that is not known
 * @param secrets the kind's, which the program must not see
 */
record Reply(int status, String head, Body body, String from, List<String> secrets) {

    static Reply queued(KindConfig kind, long id) {
        QueuedReply queued = QueuedReply.of(kind);
        RawReply raw = queued.standingInFor(id);
        return new Reply(queued.status(), raw.heads(), raw.body(), "", List.of());
    }

    /** Whether a program would send its request again. */
    static boolean asksForACopy(int status) {
        return status >= 500 || status == 429 || status == 408;
    }

    Reply withoutBody() {
        return new Reply(status, head, Body.EMPTY, from, secrets);
    }
}
