package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.KindConfig;
import outbox.config.SecretSource;
import outbox.model.Appearance;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.model.LaneState;

/** Whether a lane may go. Each wait is given, and expected, as the minutes until it ends. */
class EligibilityTest {
    private static final Instant NOW = Scene.NOW;
    private static final String KNOWN = """
            path_only awaiting behind lease backoff
            url strict paced paused rate budget
            busy down several""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -                       |             |
            paused awaiting         | PAUSED      |
            awaiting path_only      | AFTER       |
            path_only lease=1       | NO_URL      |
            path_only url           |             |
            lease=1 strict behind   | LEASE       | 1
            strict behind budget=90 | STRICT      |
            strict                  |             |
            behind                  |             |
            budget=90 down=2        | BUDGET      | 90
            down=2 backoff=3        | UNAVAILABLE | 2
            backoff=3 several busy  | BACKOFF     | 3
            down=0 backoff=0        |             |
            down=0 busy             | PROBE       |
            several busy            | PROBE       |
            busy                    |             |
            paced rate=1            | RATE        | 1
            paced rate=0            |             |
            rate=1                  |             |
            """)
    void theFirstReasonToWaitIsTheOneThatCounts(String words, Eligibility.Cause cause, Long minutes) {
        Eligibility found = eligibility(words, NOW);
        assertThat(found)
                .isEqualTo(new Eligibility(cause, minutes == null ? null : NOW.plus(Duration.ofMinutes(minutes))));
        assertThat(found.mayGo()).isEqualTo(cause == null);
        assertThat(found.isHeld()).isEqualTo(cause == Eligibility.Cause.BUDGET);
    }

    @ParameterizedTest
    @CsvSource({"backoff=-1, BACKOFF", "down=-1, UNAVAILABLE", "backoff=-5,", "paced rate=-1,"})
    void aBackoffThatEndedDuringThePassIsNotOverButARateIs(String words, Eligibility.Cause cause) {
        Instant passBegan = NOW.minus(Duration.ofMinutes(5));
        assertThat(eligibility(words, passBegan).cause()).isEqualTo(cause);
    }

    private static Eligibility eligibility(String words, Instant horizon) {
        Facts facts = new Facts(words, KNOWN);
        Eligibility.Hold hold = null;
        if (facts.has("budget")) {
            hold = new Eligibility.Hold(
                    Eligibility.Cause.BUDGET, "used up", ending(facts, "budget").until(), 1);
        }
        Eligibility.Conditions conditions = new Eligibility.Conditions(
                config(facts), facts.has("paused"), health(facts), facts.has("busy"), ending(facts, "rate"), hold);
        return Eligibility.of(lane(facts), conditions, horizon, NOW);
    }

    private static LaneState lane(Facts facts) {
        String origin = facts.has("path_only") ? "" : "http://a.test";
        LaneState.Front front = new LaneState.Front(1, 1, origin, facts.has("behind"), facts.has("awaiting"));
        LaneState.Lease lease = facts.has("lease") ? new LaneState.Lease(1, NOW, ending(facts, "lease")) : null;
        return new LaneState(new Lane("api", ""), front, 0, Deadline.NONE, ending(facts, "backoff"), lease, null);
    }

    private static KindConfig config(Facts facts) {
        Duration gap = facts.has("paced") ? Duration.ofMinutes(1) : Duration.ZERO;
        KindConfig config = KindConfig.DEFAULT.with(new KindConfig.Scheduling(facts.has("strict"), 0, gap));
        return facts.has("url") ? config.with(config.endpoint().at(new SecretSource.Literal("http://a.test"))) : config;
    }

    private static DestinationHealth health(Facts facts) {
        int backoffs = facts.has("down") ? 1 : 0;
        return new DestinationHealth(
                new DestinationHealth.Backoff(backoffs, ending(facts, "down"), Deadline.NONE, 0),
                facts.has("several") ? new Streak(NOW, "it failed", 2, null, false) : Streak.NONE,
                Evidence.NONE,
                Appearance.UNKNOWN);
    }

    private static Deadline ending(Facts facts, String wait) {
        return facts.has(wait) ? new Deadline(NOW.plus(facts.minutes(wait)), Duration.ofMinutes(1)) : Deadline.NONE;
    }
}
