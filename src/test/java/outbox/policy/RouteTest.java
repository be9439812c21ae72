package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.model.LaneTrouble;

/** How a lane goes on after one attempt. The first column is a {@link Scene}. {@link OutageRuleTest} has whole runs. */
class RouteTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500                              | 1
            500 failing=1 round=3            | 8
            429                              | 0
            offline                          | 0
            422                              | 0
            422 key_lifetime=0               | 0
            302                              | 0
            broken key_lifetime=0 streak=2   | 4
            offline sent=65535               | 0
            offline sent=65536               | 1
            offline sent=1048576 backoffs=1  | 8
            500 sent=65536 failing=1 round=2 | 16
            """)
    void aLaneBacksOffForSomeSeconds(String scene, int seconds) {
        assertThat(new Scene(scene).route().backoff().length()).hasSeconds(seconds);
    }

    /** Zero stands for no witness. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403                                        | 2
            500 failing=29                             | 0
            500 failing=30                             | 2
            500 failing=30 strict                      | 0
            500 failing=30 busy                        | 0
            500 failing=30 key_lifetime=60             | 0
            503 failing=30 key_lifetime=60             | 2
            later failing=30                           | 0
            403 backoffs=1 meanwhile                   | 0
            403 streak=3 several                       | 2
            403 streak=4 several                       | 0
            403 streak=5 several backoffs=1            | 2
            422 failing=1 witness id=2 round_tries=1   | 3
            500 failing=30 tried=3 round=1 gap_ms=1000 | 2
            500 failing=30 tried=3 round=1 gap_ms=1001 | 0
            500 failing=30 tried=3 round=8 gap_ms=1001 | 2
            """)
    void aWitnessIsTriedOnlyWhereItDoesNoHarm(String scene, long witness) {
        assertThat(new Scene(scene).route().trouble().round().witness()).isEqualTo(witness);
    }

    /** #1 has stepped aside, and this round has tried #2, #3 and #4. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            waiting=6 tried=6 in_turn=0 | 1
            waiting=6 tried=6 in_turn=1 | 5
            waiting=6 tried=6 in_turn=5 | 6
            waiting=6 tried=6 in_turn=6 | 1
            waiting=4 tried=4 in_turn=1 | 1
            """)
    void whenNoneIsUntriedTheThirdWitnessIsAnotherInTurn(String facts, long witness) {
        Scene scene = new Scene("500 failing=60 aside=1 witness id=4 round_tries=2 " + facts);
        assertThat(scene.route().trouble().round().witness()).isEqualTo(witness);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500 singled_out failing=29                        | 0 | 0
            500 singled_out failing=30 strict                 | 0 | 0
            500 singled_out failing=30 failures=4             | 1 | 16
            500 singled_out failing=60 waiting=2 aside=2 id=1 | 2 | 0
            500 singled_out failing=60 waiting=2 aside=2 id=2 | 2 | 2
            500 failures=20 failing=60 waiting=2 aside=2 id=1 | 2 | 3600
            200 failing=60 aside=2 id=2                       | 0 | 0
            200 failing=60 aside=2 id=3                       | 2 | 0
            """)
    void anOperationAtFaultStepsAsideAndIsTriedNowAndThen(String scene, long asideUpTo, int seconds) {
        LaneTrouble.Aside aside = new Scene(scene).route().trouble().aside();
        assertThat(aside.upTo()).isEqualTo(asideUpTo);
        assertThat(aside.backoff().length()).hasSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource({"failures=1, 2", "failures=0, 5", "failures=1 witness, 5"})
    void onceAnOutageIsOverTheNewerOperationsCountAsUntried(String facts, long triedUpTo) {
        Scene scene = new Scene("200 id=3 failing=60 tried=5 " + facts);
        assertThat(scene.route().trouble().triedUpTo()).isEqualTo(triedUpTo);
    }
}
