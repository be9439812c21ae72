package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.model.Outcome;

/** When a batch is halved. The first column is a {@link Scene}. */
class HalvingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            422 batch=2                              | true
            422 batch=2 splits                       | true
            422 batch=2 keeps_whole                  | false
            422 batch=1                              | false
            422 batch=2 unanswered_ago=5             | false
            410 batch=2                              | false
            500 batch=2                              | false
            500 batch=2 singled_out                  | true
            500 batch=2 singled_out key_lifetime=60  | false
            502 batch=2 singled_out                  | false
            503 batch=2 singled_out                  | false
            500_later batch=2 singled_out failing=30 | false
            """)
    void aBatchIsHalvedOnlyIfItsBodyIsAtFaultAndItWasNotApplied(String words, boolean halved) {
        Scene scene = new Scene(words);
        Attempted attempt = scene.attempt(trusted(scene));
        assertThat(Halving.isDue(attempt, Verdict.of(attempt))).isEqualTo(halved);
    }

    @ParameterizedTest
    @CsvSource({"500 batch=2, false", "500, true", "502 batch=2, true", "500 batch=2 key_lifetime=60, true"})
    void a500IsTrustedOnlyOfABatchThatCanBeHalved(String scene, boolean unanswered) {
        assertThat(trusted(new Scene(scene)).is(Outcome.Mark.UNANSWERED)).isEqualTo(unanswered);
    }

    private static Outcome trusted(Scene scene) {
        return Halving.trustingRollback(
                scene.attempt().outcome(), scene.attempt().claimed(), scene.config());
    }
}
