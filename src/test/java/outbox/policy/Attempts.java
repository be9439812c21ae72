package outbox.policy;

import java.time.Instant;
import outbox.config.KindConfig;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;

/** Attempts made up for the pure rules: one operation, alone in its lane. */
public final class Attempts {
    private Attempts() {}

    public static Attempted of(
            String group,
            DeliveryState claimed,
            Outcome outcome,
            DestinationHealth atClaim,
            DestinationHealth health,
            Instant now,
            double draw) {
        Attempted.Context context = new Attempted.Context(null, atClaim, health, false, new PaperLane(1));
        return new Attempted(operation(1, group, claimed), outcome, KindConfig.DEFAULT, context, now, draw);
    }

    static Operation operation(long id, String group, DeliveryState claimed) {
        Content content = new Content("POST", "http://a.test", Headers.NONE, null);
        return new Operation(
                id,
                "key",
                new Lane("api", group),
                Operation.Payload.unsealed(content, content.url(), false),
                new Operation.Terms(Role.USER, Instant.EPOCH, new Expiry(null, false, null)),
                new Operation.Standing(State.IN_FLIGHT, false, null, claimed));
    }

    public static DestinationHealth health(
            String group,
            Outcome outcome,
            DestinationHealth atClaim,
            DestinationHealth health,
            Instant now,
            double draw) {
        Attempted attempt = of(group, DeliveryState.NONE.claimed(now), outcome, atClaim, health, now, draw);
        return DestinationHealth.after(attempt, Verdict.of(attempt), Route.interrupted(null));
    }
}
