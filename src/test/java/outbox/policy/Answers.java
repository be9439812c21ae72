package outbox.policy;

import java.time.Duration;
import outbox.model.Outcome;

/** Outcomes by a word, with the marks that the transport would give them. */
final class Answers {
    private Answers() {}

    static Outcome answer(String word) {
        return switch (word) {
            case "offline" -> Outcome.unreachable("no route");
            case "timeout" -> Outcome.timedOut("no reply");
            case "broken" -> Outcome.broken("connection reset");
            case "portal" -> Outcome.of(Outcome.Type.UNAVAILABLE, word, Outcome.Mark.PORTAL, Outcome.Mark.SILENT);
            case "invalid" -> Outcome.of(Outcome.Type.REJECTED, word, Outcome.Mark.INVALID);
            case "piece" -> reply(Outcome.Type.DONE, 204, Outcome.Mark.PARTIAL);
            case "already_deleted" -> reply(Outcome.Type.DONE, 404, Outcome.Mark.REFUSED);
            case "later" -> reply(Outcome.Type.UNAVAILABLE, 503).withRetryAfter(Duration.ofMinutes(1));
            case "500_later" -> reply(Outcome.Type.UNAVAILABLE, 500).withRetryAfter(Duration.ofMinutes(1));
            case "200" -> reply(Outcome.Type.DONE, 200);
            case "302" ->
                reply(Outcome.Type.REJECTED, 302, Outcome.Mark.REFUSED, Outcome.Mark.UNSURE, Outcome.Mark.UNANSWERED);
            case "403" -> reply(Outcome.Type.REJECTED, 403, Outcome.Mark.REFUSED);
            case "410" -> reply(Outcome.Type.REJECTED, 410);
            case "422" -> reply(Outcome.Type.REJECTED, 422, Outcome.Mark.BAD_BODY);
            case "429" -> reply(Outcome.Type.UNAVAILABLE, 429, Outcome.Mark.THROTTLED);
            case "503" -> reply(Outcome.Type.RETRY, 503);
            case "500", "502" -> reply(Outcome.Type.RETRY, Integer.parseInt(word), Outcome.Mark.UNANSWERED);
            default -> throw new IllegalArgumentException("no such answer: " + word);
        };
    }

    private static Outcome reply(Outcome.Type type, int status, Outcome.Mark... marks) {
        return Outcome.of(type, "status " + status, marks).withStatus(status);
    }
}
