package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.DeliveryState;
import outbox.model.Lane;
import outbox.model.Outcome;
import outbox.model.Reason;

class TransitionTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final Lane A = new Lane("api", "a");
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
        assertThat(RetryPolicy.DEFAULT.backoffAfter(failures, draw)).hasMillis(millis);
    }

    @Test
    void aLaneRestsAfterATimeoutEvenIfItsOperationParks() {
        DeliveryState last = new DeliveryState(49, null, null, null, null, null, false, false, "").claimed(NOW);
        Transition step =
                Transition.after(last, Outcome.timedOut("slow"), RetryPolicy.DEFAULT, false, NOW.plusSeconds(45), 0);
        assertThat(step.delivery().parkedReason()).isEqualTo(Reason.EXHAUSTED);
        assertThat(step.hold().until()).isEqualTo(NOW.plusSeconds(75));
    }

    @Test
    void aLaneRestsForTheWholeLeaseOfAnAttemptThatWasEndedEarly() {
        Transition step = Transition.after(
                DeliveryState.NONE.claimed(NOW),
                Outcome.timedOut("stopped"),
                RetryPolicy.DEFAULT,
                false,
                NOW.plusSeconds(2),
                0);

        assertThat(step.hold().until()).isEqualTo(NOW.plusSeconds(60));
    }

    @Test
    void theHistoryStaysShortAndDaysOfflineDoNotEraseIt() {
        DeliveryState delivery = DeliveryState.NONE;
        for (int i = 0; i < 500; i++) {
            delivery = Transition.after(
                            delivery.claimed(NOW),
                            i < 20 ? RETRY : Outcome.unreachable("down"),
                            RetryPolicy.DEFAULT,
                            false,
                            NOW,
                            0)
                    .delivery();
        }
        assertThat(delivery.attempts()).isEqualTo(20);
        assertThat(Attempt.parse(delivery.history()))
                .extracting(Attempt::outcome)
                .hasSize(8)
                .containsOnlyOnce("unavailable");
    }

    @Test
    void fiveRetriesBackADestinationOffOnlyIfTheyCameFromSeveralLanes() {
        DestinationHealth trouble = DestinationHealth.NONE;
        for (int i = 0; i < 9; i++) {
            trouble = trouble.after(RETRY, A, 0, RetryPolicy.DEFAULT, NOW, 1);
        }
        assertThat(trouble.failures()).isZero();
        assertThat(trouble.after(RETRY, new Lane("api", "b"), 0, RetryPolicy.DEFAULT, NOW, 1)
                        .dueAt())
                .isEqualTo(NOW.plusSeconds(1));
    }

    @Test
    void requestsThatLeftTogetherNeitherDoubleABackoffNorLiftIt() {
        DestinationHealth first =
                DestinationHealth.NONE.after(Outcome.unreachable("down"), A, 0, RetryPolicy.DEFAULT, NOW, 1);
        assertThat(first.after(Outcome.unreachable("down"), A, 0, RetryPolicy.DEFAULT, NOW, 1))
                .isEqualTo(first);
        assertThat(first.after(Outcome.of(Outcome.Type.DONE, ""), A, 0, RetryPolicy.DEFAULT, NOW, 1)
                        .dueAt())
                .isEqualTo(first.dueAt());
        assertThat(first.after(Outcome.of(Outcome.Type.DONE, ""), A, 1, RetryPolicy.DEFAULT, NOW, 1))
                .isEqualTo(DestinationHealth.NONE);
    }
}
