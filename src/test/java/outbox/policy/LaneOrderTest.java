package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;

/**
 * Which of the operations #1 to #3 goes next, in a lane that was backing off. The facts are those of a {@link Scene}.
 */
class LaneOrderTest {
    @ParameterizedTest
    @CsvSource({"1, true", "2, false"})
    void aBackoffGoesWithTheOperationThatWasNext(long wasNext, boolean stillBacksOff) {
        Scene scene = new Scene("200");
        LaneState after = LaneOrder.afterChange(lane(scene, wasNext), scene.backlog());
        assertThat(after.next()).isEqualTo(1);
        assertThat(after.hasBackoff()).isEqualTo(stillBacksOff);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -                               | 1 | 1 | false
            -                               | 1 | 3 | true
            failing=60 tried=2 aside=1      | 2 | 3 | false
            failing=60 tried=2 witness id=3 | 3 | 2 | false
            """)
    void anOperationThatIsBackInLineSendsItsLaneToItsHead(
            String facts, long wasNext, long returned, boolean stillBacksOff) {
        Scene scene = new Scene("200 " + facts);
        LaneState after = LaneOrder.afterReturn(lane(scene, wasNext), returned, scene.backlog());
        assertThat(after.next()).isEqualTo(1);
        assertThat(after.hasBackoff()).isEqualTo(stillBacksOff);
    }

    @ParameterizedTest
    @CsvSource({"failing=29, 2, true", "failing=30, 2, false", "failing=30, 3, true"})
    void theFirstPossibleWitnessEndsTheBackoffAsItArrives(String facts, long arrived, boolean stillBacksOff) {
        Scene scene = new Scene("200 " + facts);
        LaneState after = LaneOrder.afterArrival(lane(scene, 1), arrived, Scene.NOW, scene.backlog());
        assertThat(after.hasBackoff()).isEqualTo(stillBacksOff);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            failing=60 strict                | 1 | false
            failing=60 aside=1               | 2 | false
            failing=60 aside=1 strict        | 2 | true
            failing=60 witness id=2 streak=1 | 2 | false
            failing=60 witness id=2 streak=0 | 2 | true
            """)
    void aLaneGoesBackToItsHeadIfItHasBecomeStrictOrNeedsNoWitness(String facts, long wasNext, boolean goesBack) {
        Scene scene = new Scene("200 " + facts);
        LaneTrouble atHead = new Scene("200 failing=60").trouble();
        assertThat(LaneOrder.correction(lane(scene, wasNext), scene.config(), scene.health(), Scene.NOW))
                .isEqualTo(goesBack ? atHead : null);
    }

    @ParameterizedTest
    @CsvSource({
        "stale_ago=0 round=0,",
        "stale_ago=1 round=0, 1",
        "stale_ago=1 round=6, 7",
        "stale_ago=1 round=7,",
        "stale_ago=1 round=8, 9"
    })
    void aWitnessThatWasHeldUpEndsItsRoundExceptEveryEighth(String facts, Integer nextRound) {
        Scene scene = new Scene("200 failing=1 witness id=2 streak=1 " + facts);
        assertThat(LaneOrder.correction(lane(scene, 2), scene.config(), scene.health(), Scene.NOW))
                .isEqualTo(nextRound == null ? null : scene.trouble().with(LaneTrouble.Round.before(nextRound)));
    }

    @ParameterizedTest
    @CsvSource({"403, 2", "403 gap_ms=1000, 2", "403 gap_ms=1001,"})
    void onlyAWitnessThatIsToGoAtOnceGoesStale(String facts, Long seconds) {
        assertThat(new Scene(facts).route().trouble().round().staleAt())
                .isEqualTo(seconds == null ? null : Scene.NOW.plusSeconds(seconds));
    }

    private static LaneState lane(Scene scene, long next) {
        LaneState.Front front = new LaneState.Front(1, next, "", false, false);
        Deadline backoff = Deadline.after(Scene.NOW, Duration.ofMinutes(1));
        return LaneState.empty(new Lane("api", "")).with(front, backoff).with(scene.trouble());
    }
}
