package outbox.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import outbox.model.Outcome;
import outbox.policy.Attempts;
import outbox.policy.DestinationHealth;

/**
 * Devices that lose the network in the same instant, back off by the product's rules, and get it back an hour later.
 */
public final class Fleet {
    private static final Instant LOST = Instant.parse("2030-01-01T00:00:00Z");
    private static final Instant BACK = LOST.plus(Duration.ofHours(1));

    private static final int LEARN_MILLIS = 10_000;

    private Fleet() {}

    /** The most devices whose first request reaches the server in any one second. */
    public static int peakPerSecond(int devices, boolean jitter) {
        Random random = new Random(1);
        Map<Long, Integer> arrivals = new HashMap<>();
        for (int device = 0; device < devices; device++) {
            DestinationHealth trouble = DestinationHealth.NONE;
            // Each learns of it at its own next request, within a few seconds.
            Instant probe = LOST.plusMillis(random.nextInt(LEARN_MILLIS));
            while (probe.isBefore(BACK)) {
                trouble = Attempts.health(
                        "", Outcome.unreachable("offline"), trouble, trouble, probe, jitter ? random.nextDouble() : 1);
                probe = trouble.dueAt();
            }
            arrivals.merge(probe.getEpochSecond(), 1, Integer::sum);
        }
        return Collections.max(arrivals.values());
    }
}
