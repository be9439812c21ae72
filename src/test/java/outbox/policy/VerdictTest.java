package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whose fault an outcome is. The first column is a {@link Scene}. */
class VerdictTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200                               | ACCEPTED
            offline singled_out               | OFFLINE
            422                               | REJECTED
            500                               | IN_DOUBT
            500 singled_out                   | AT_FAULT
            500 singled_out failing=1 witness | IN_DOUBT
            429 singled_out failing=29        | IN_DOUBT
            429 singled_out failing=30        | AT_FAULT
            """)
    void aFailureIsHeldAgainstAnOperationOnlyOnceAnotherWasAccepted(String scene, Verdict verdict) {
        assertThat(new Scene(scene).verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            403 waiting=2                      | REJECTED
            403 waiting=3                      | IN_DOUBT
            403 waiting=1 worked               | IN_DOUBT
            403 worked singled_out             | REJECTED
            302 waiting=9                      | REJECTED
            302 worked                         | IN_DOUBT
            302 worked forms                   | REJECTED
            already_deleted                    | ACCEPTED
            already_deleted last=502           | IN_DOUBT
            already_deleted last=502 waiting=2 | ACCEPTED
            already_deleted last=502 strict    | ACCEPTED
            """)
    void aRefusalIsDoubtedOnlyWhereItMayBeAnOutage(String scene, Verdict verdict) {
        assertThat(new Scene(scene).verdict()).isEqualTo(verdict);
    }
}
