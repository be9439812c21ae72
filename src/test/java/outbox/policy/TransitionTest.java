package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.DeliveryState;
import outbox.model.Outcome;

class TransitionTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final Outcome DOWN = Outcome.unreachable("down");
    private static final Outcome DONE = Outcome.of(Outcome.Type.DONE, "");
    private static final Outcome RETRY = Outcome.of(Outcome.Type.RETRY, "503");

    @ParameterizedTest
    @CsvSource({
        "1, 0, 500",
        "1, 1, 1000",
        "4, 1, 8000",
        "9, 1, 256000",
        "10, 1, 300000",
        "10, 0, 150000",
        "100000, 0.5, 225000"
    })
    void backoffDoublesUpToItsCapAndIsDrawnFromTheUpperHalf(int failures, double draw, long millis) {
        assertThat(RetryPolicy.DEFAULT.backoffAfter(failures, 1, draw)).hasMillis(millis);
    }

    @ParameterizedTest
    @CsvSource({"45, 75", "2, 60"})
    void afterATimeoutALaneRestsForWhatIsLeftOfTheLease(int endedAt, int restsUntil) {
        Transition step = after(DeliveryState.NONE, Outcome.timedOut("slow"), NOW.plusSeconds(endedAt));

        assertThat(step.hold().until()).isEqualTo(NOW.plusSeconds(restsUntil));
    }

    @Test
    void theHistoryStaysShortAndDaysOfflineDoNotEraseIt() {
        DeliveryState delivery = DeliveryState.NONE;
        for (int i = 0; i < 500; i++) {
            delivery = after(delivery, i < 20 ? RETRY : DOWN, NOW).delivery();
        }

        assertThat(Attempt.parse(delivery.last().history()))
                .extracting(Attempt::outcome)
                .hasSize(8)
                .containsOnlyOnce("unavailable");
    }

    @Test
    void fiveRetriesBackADestinationOffOnlyIfTheyCameFromSeveralLanes() {
        DestinationHealth health = DestinationHealth.NONE;
        for (int i = 0; i < 9; i++) {
            health = Attempts.health("a", RETRY, health, health, NOW, 1);
        }

        assertThat(health.isBackingOff()).isFalse();
        assertThat(Attempts.health("b", RETRY, health, health, NOW, 1).dueAt()).isEqualTo(NOW.plusSeconds(1));
    }

    @Test
    void requestsThatLeftTogetherNeitherDoubleABackoffNorLiftIt() {
        DestinationHealth well = DestinationHealth.NONE;
        DestinationHealth first = Attempts.health("a", DOWN, well, well, NOW, 1);

        assertThat(Attempts.health("b", DOWN, well, first, NOW, 1).dueAt()).isEqualTo(first.dueAt());
        assertThat(Attempts.health("b", DONE, well, first, NOW, 1).dueAt()).isEqualTo(first.dueAt());
        assertThat(Attempts.health("b", DONE, first, first, NOW, 1)).isEqualTo(well);
    }

    private static Transition after(DeliveryState before, Outcome outcome, Instant now) {
        Attempted attempt =
                Attempts.of("a", before.claimed(NOW), outcome, DestinationHealth.NONE, DestinationHealth.NONE, now, 0);
        return Transition.after(attempt, Verdict.of(attempt));
    }
}
