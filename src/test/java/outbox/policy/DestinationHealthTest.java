package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.model.LaneState;

/** What one attempt says of its destination. The first column is a {@link Scene}. */
class DestinationHealthTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500                                                          | 0 | 0 | 0
            offline                                                      | 1 | 0 | 1
            offline backoffs=3                                           | 4 | 0 | 8
            later                                                        | 1 | 0 | 60
            429                                                          | 1 | 0 | 1
            429 failing=30                                               | 0 | 1 | 0
            500 streak=3 several                                         | 0 | 0 | 0
            500 streak=4 several untried_lane                            | 1 | 0 | 1
            500 streak=5 several backoffs=1                              | 2 | 0 | 2
            403 streak=5 several backoffs=1                              | 1 | 1 | 0
            500 streak=5 several backoffs=1 untried_lane probes=7        | 1 | 8 | 0
            500 streak=5 several backoffs=1 untried_lane probes=8        | 2 | 0 | 2
            500 streak=5 several backoffs=1 untried_lane key_lifetime=60 | 2 | 0 | 2
            200 streak=5 several backoffs=1                              | 0 | 0 | 0
            """)
    void aDestinationBacksOffOrIsProbedFurther(String scene, int backoffs, int probes, int seconds) {
        DestinationHealth after = new Scene(scene).healthAfter();
        assertThat(after.backoff().count()).isEqualTo(backoffs);
        assertThat(after.backoff().tries()).isEqualTo(probes);
        assertThat(after.dueAt()).isEqualTo(seconds == 0 ? Instant.EPOCH : Scene.NOW.plusSeconds(seconds));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500                       | false
            500 streak=1              | true
            offline was_offline       | false
            portal                    | true
            403 worked waiting=1      | true
            403 worked waiting=1 busy | false
            403 worked waiting=2      | false
            """)
    void anOutageIsAnnouncedOnceNoOtherRequestCanContradictIt(String scene, boolean announced) {
        assertThat(new Scene(scene).healthAfter().streak().announced()).isEqualTo(announced);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500                                  | 1 | 0
            500 streak=2                         | 3 | 60
            offline streak=2                     | 2 | 60
            422 streak=2                         | 2 | 60
            422 was_offline                      | 0 |
            200 streak=2                         | 0 |
            200 was_offline backoffs=1 meanwhile | 0 | 60
            500 streak=2 backoffs=1 meanwhile    | 3 | 60
            """)
    void aStreakLastsUntilAnOperationIsAccepted(String scene, int count, Long minutes) {
        Streak after = new Scene(scene).healthAfter().streak();
        assertThat(after.count()).isEqualTo(count);
        assertThat(after.since()).isEqualTo(minutes == null ? null : Scene.NOW.minus(Duration.ofMinutes(minutes)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200                                               | false
            200 failures=1                                    | true
            200 streak=5 several                              | false
            200 streak=5 several backoffs=1                   | true
            200 streak=5 backoffs=1                           | false
            200 streak=5 several backoffs=1 probes=1          | false
            200 streak=5 several backoffs=1 meanwhile         | false
            200 streak=5 several backoffs=1 failing=1 witness | false
            """)
    void failuresAreForgivenOnlyIfTheAcceptanceShowsAnOutage(String scene, boolean forgiven) {
        Evidence after = new Scene(scene).healthAfter().evidence();
        assertThat(after.forgiven()).isEqualTo(forgiven ? after.failures() : 0);
    }

    @ParameterizedTest
    @CsvSource({"streak=2, false", "streak=3, true"})
    void threeFailuresInARowAreMoreThanABlip(String facts, boolean wasDown) {
        assertThat(new Scene("200 " + facts).health().wasDown()).isEqualTo(wasDown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            backoffs=0          | turn=1        | turn=2 failed | true
            backoffs=0          | turn=2 failed | turn=1        | false
            backoffs=0          | turn=1        | turn=1        | false
            backoffs=1          | turn=2 failed | turn=1        | true
            backoffs=1          | turn=1        | turn=2 failed | false
            backoffs=1          | turn=2 failed | turn=1 failed | false
            backoffs=1 probes=1 | turn=2        | turn=1 failed | true
            """)
    void lanesTakeTurnsButTheProbeIsALaneThatHasFailed(String facts, String one, String other, boolean oneGoesFirst) {
        assertThat(new Scene("200 " + facts).health().prefers(lane(one), lane(other)))
                .isEqualTo(oneGoesFirst);
    }

    private static LaneState lane(String words) {
        Facts facts = new Facts(words, "turn failed");
        Deadline backoff = facts.has("failed") ? Deadline.after(Scene.EARLIER, Duration.ofSeconds(1)) : Deadline.NONE;
        return LaneState.empty(new Lane("api", words))
                .with(Deadline.NONE, backoff, null)
                .withTurn(facts.number("turn", 0));
    }
}
