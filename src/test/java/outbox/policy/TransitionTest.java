package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.DeliveryState;
import outbox.model.Failures;
import outbox.model.Outcome;
import outbox.model.Reason;

/** What follows for an operation. A column of words is a {@link Scene}. */
class TransitionTest {
    private static final Instant NOW = Scene.NOW;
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
    @CsvSource({"45, 75", "2, 60", "60, 90"})
    void afterATimeoutALaneRestsForWhatIsLeftOfTheLease(int endedAt, int restsUntil) {
        Transition step = after(DeliveryState.NONE, Outcome.timedOut("slow"), NOW.plusSeconds(endedAt));

        assertThat(step.hold().until()).isEqualTo(NOW.plusSeconds(restsUntil));
    }

    @ParameterizedTest
    @CsvSource({"-5", "61"})
    void aClockThatJumpedDuringTheTimeoutLeavesTheWholeLease(int endedAt) {
        Transition step = after(DeliveryState.NONE, Outcome.timedOut("slow"), NOW.plusSeconds(endedAt));
        assertThat(step.hold().length()).hasSeconds(60);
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            503                                                 | 0  |
            503 max_attempts=2                                  | 1  |
            503 max_attempts=2 attempts=1                       | 2  | EXHAUSTED
            503 singled_out attempts=48                         | 49 |
            503 singled_out attempts=49                         | 50 | EXHAUSTED
            429 max_attempts=1 attempts=1                       | 1  |
            429 count_offline                                   | 1  |
            403 count_offline                                   | 0  |
            offline max_attempts=1                              | 0  |
            offline count_offline                               | 1  |
            422                                                 | 1  | REJECTED
            invalid                                             | 1  | INVALID
            302                                                 | 1  | UNCERTAIN
            broken                                              | 0  |
            broken key_lifetime=0                               | 0  | UNCERTAIN
            503 key_lifetime=0                                  | 0  |
            503 key_lifetime=0 unanswered_ago=-5                | 0  | UNCERTAIN
            503 key_lifetime=60 unanswered_ago=59               | 0  |
            503 key_lifetime=60 unanswered_ago=60               | 0  | UNCERTAIN
            503 key_lifetime=60 unanswered_ago=60 risk_accepted | 0  |
            502 key_lifetime=60 unanswered_ago=60 risk_accepted | 0  | UNCERTAIN
            """)
    void anOutcomeSpendsAnAttemptOrParksItsOperation(String scene, int attempts, Reason parkedAs) {
        DeliveryState after = new Scene(scene).transition().delivery();
        assertThat(after.attempts()).isEqualTo(attempts);
        assertThat(after.parkedReason()).isEqualTo(parkedAs);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 unanswered_ago=5 last=502 | done     |            | false
            502                           | retry    | status 502 | true
            503                           | retry    | status 503 | false
            503 unanswered_ago=5          | retry    | status 503 | true
            403                           | doubted  | status 403 | false
            403 waiting=1                 | rejected | status 403 | false
            """)
    void anOperationRemembersItsAttempt(String scene, String inHistory, String error, boolean mayHaveBeenApplied) {
        DeliveryState after = new Scene(scene).transition().delivery();
        assertThat(Attempt.parse(after.last().history()))
                .extracting(Attempt::outcome)
                .containsExactly(inHistory);
        assertThat(after.lastError()).isEqualTo(error);
        assertThat(after.unanswered()).isEqualTo(mayHaveBeenApplied);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            503                        | 1 | 8
            503 failures=2             | 3 | 1
            503 failures=2 singled_out | 3 | 8
            offline failures=2         | 2 | 1
            """)
    void anOperationIsJudgedByItsFirstFailureThatIsStillOpen(String scene, int count, long judgedBy) {
        assertThat(new Scene(scene).transition().delivery().failures()).isEqualTo(new Failures(count, judgedBy));
    }

    @ParameterizedTest
    @CsvSource({"200 put, true", "502 put, true", "503 put, false", "200, false", "502, false"})
    void onlyAWriteThatMayHaveBeenAppliedOverwrites(String scene, boolean overwrote) {
        assertThat(new Scene(scene).transition().overwrote()).isEqualTo(overwrote);
    }

    @ParameterizedTest
    @CsvSource({"503, true", "503 failing=30 witness, false", "422 failing=30 witness, true"})
    void aWitnessKeepsItsReplyOnlyIfItParks(String scene, boolean keepsReply) {
        assertThat(new Scene(scene).transition().keepsReply()).isEqualTo(keepsReply);
    }

    @ParameterizedTest
    @CsvSource({"200,", "200 keep_delivered=90, 2030-01-01T01:30:00Z"})
    void aDeliveryStaysWholeOnlyUnderKeepDelivered(String scene, Instant keptUntil) {
        assertThat(new Scene(scene).transition().keptUntil()).isEqualTo(keptUntil);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ttl=60                            |
            ttl=59                            | EXPIRED
            key_lifetime=60 unanswered_ago=59 |
            key_lifetime=60 unanswered_ago=60 | UNCERTAIN
            attempts=49                       |
            attempts=50                       | EXHAUSTED
            """)
    void anOperationFromAnHourAgoMayParkInsteadOfLeaving(String facts, Reason parkedAs) {
        Scene scene = new Scene("200 " + facts);
        Transition.Parking parking = Transition.objection(
                scene.operation(scene.before()), scene.config().retryPolicy(), NOW);
        assertThat(parking == null ? null : parking.reason()).isEqualTo(parkedAs);
    }

    @ParameterizedTest
    @CsvSource({"attempts=0, 1,", "attempts=49, 50, EXHAUSTED", "key_lifetime=0, 1, UNCERTAIN"})
    void aCrashAlwaysSpendsAnAttemptAndLeavesItUnanswered(String facts, int attempts, Reason parkedAs) {
        Scene scene = new Scene("200 " + facts);
        DeliveryState after = Transition.abandoned(scene.attempt().claimed(), scene.config(), NOW)
                .delivery();
        assertThat(after.attempts()).isEqualTo(attempts);
        assertThat(after.parkedReason()).isEqualTo(parkedAs);
        assertThat(after.unanswered()).isTrue();
    }

    private static Transition after(DeliveryState before, Outcome outcome, Instant now) {
        Attempted attempt =
                Attempts.of("a", before.claimed(NOW), outcome, DestinationHealth.NONE, DestinationHealth.NONE, now, 0);
        return Transition.after(attempt, Verdict.of(attempt));
    }
}
