package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverwriteTest {
    /** Each row is a {@link Scene}: the answer to the later write, and the "last" status of the older. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 last=200     | true
            timeout          | true
            timeout last=502 | true
            502 last=503     | true
            502 last=502     | false
            500 last=503     | false
            """)
    void aLaterWriteIsTakenAsAppliedUnlessItIsKnownToHaveFailed(String words, boolean wouldUndo) {
        Scene scene = new Scene(words);
        assertThat(Overwrite.wouldUndo(scene.before(), scene.attempt().outcome()))
                .isEqualTo(wouldUndo);
    }
}
