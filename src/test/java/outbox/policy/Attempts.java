package outbox.policy;

import java.time.Instant;
import outbox.config.KindConfig;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Detour;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;

/** Attempts made up for the pure rules: one operation, alone in its lane. */
public final class Attempts {
    private static final Attempted.Backlog ALONE = new Attempted.Backlog() {
        @Override
        public long waiting() {
            return 1;
        }

        @Override
        public boolean addressWorked() {
            return false;
        }

        @Override
        public long firstFrom(long id) {
            return 0;
        }

        @Override
        public boolean overwritesOlder(long id) {
            return false;
        }
    };

    private Attempts() {}

    public static Attempted of(
            String group,
            DeliveryState claimed,
            Outcome outcome,
            DestinationHealth atClaim,
            DestinationHealth health,
            Instant now,
            double draw) {
        Content content = new Content("POST", "http://a.test", Headers.NONE, null);
        Operation operation = new Operation(
                1,
                "key",
                new Lane("api", group),
                content.url(),
                State.IN_FLIGHT,
                content,
                new Checksum(0, 0),
                false,
                now,
                new Expiry(null, false, null),
                null,
                claimed);
        return new Attempted(
                operation, outcome, KindConfig.DEFAULT, Detour.NONE, atClaim, health, false, ALONE, now, draw);
    }

    public static DestinationHealth health(
            String group,
            Outcome outcome,
            DestinationHealth atClaim,
            DestinationHealth health,
            Instant now,
            double draw) {
        Attempted attempt = of(group, DeliveryState.NONE.claimed(now), outcome, atClaim, health, now, draw);
        return DestinationHealth.after(attempt, Verdict.of(attempt), false);
    }
}
