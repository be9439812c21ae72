package outbox.simulation;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import outbox.model.Outcome;

/** The ways in which a destination fails to accept a request, each as the transport reports it. */
enum Trouble {
    GATEWAY(answer(Outcome.Type.RETRY, 502, 0, Outcome.Mark.UNANSWERED)),
    ERROR(answer(Outcome.Type.RETRY, 500, 0, Outcome.Mark.UNANSWERED)),
    UNAVAILABLE(answer(Outcome.Type.RETRY, 503, 0)),
    TIMEOUT(Outcome.timedOut("no reply")),
    CUT(Outcome.broken("the connection broke")),
    QUOTA(answer(Outcome.Type.REJECTED, 403, 0, Outcome.Mark.REFUSED)),
    BAD_DEPLOY(answer(Outcome.Type.REJECTED, 404, 0, Outcome.Mark.REFUSED)),
    CARRIER(answer(Outcome.Type.REJECTED, 301, 0, Outcome.Mark.REFUSED)),
    THROTTLED(answer(Outcome.Type.UNAVAILABLE, 429, 0, Outcome.Mark.THROTTLED)),
    COME_BACK_LATER(answer(Outcome.Type.UNAVAILABLE, 403, 300)),
    SILENCE(Outcome.unreachable("no route to host")),
    SINKHOLE(Outcome.of(
            Outcome.Type.UNAVAILABLE, "a sinkhole", Outcome.Mark.PORTAL, Outcome.Mark.SILENT, Outcome.Mark.UNANSWERED)),
    BAD_BODY(answer(Outcome.Type.REJECTED, 422, 0, Outcome.Mark.BAD_BODY));

    static final Outcome SUCCESS = Outcome.of(Outcome.Type.DONE, "200");

    /** What everything may get. */
    static final List<Trouble> OUTAGES = List.copyOf(EnumSet.range(GATEWAY, SINKHOLE));

    /** What one path may get while the others work. */
    static final List<Trouble> PARTIAL = List.copyOf(EnumSet.range(GATEWAY, THROTTLED));

    /** What one operation may get for ever. */
    static final List<Trouble> POISONS = List.of(ERROR, TIMEOUT, BAD_DEPLOY, THROTTLED, BAD_BODY);

    @SuppressWarnings("ImmutableEnumChecker")
    private final Outcome outcome;

    Trouble(Outcome outcome) {
        this.outcome = outcome;
    }

    static Outcome answer(Outcome.Type type, int status, int retryAfterSeconds, Outcome.Mark... marks) {
        return Outcome.of(type, String.valueOf(status), marks)
                .withStatus(status)
                .withRetryAfter(Duration.ofSeconds(retryAfterSeconds));
    }

    Outcome outcome() {
        return outcome;
    }
}
