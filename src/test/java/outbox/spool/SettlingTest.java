package outbox.spool;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettlingTest {
    private static final long NOW = 1_000_000_000;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            just written                      |        0 |       0 | false | 30000
            written a while ago               |   -20000 |  -20000 | false | 10000
            copied in with an old time        |  -600000 |       0 | false |   500
            dated ahead, and just written     |  9000000 |       0 | false | 30000
            dated ahead, and written long ago |  9000000 | -600000 | false |   500
            on a share whose clock is ahead   |    60000 |   60000 | false | 30000
            before the clock was set back     |  9000000 | 9000000 | false |   500
            the same, with time to watch it   |  9000000 | 9000000 | true  | 30000
            """)
    void aFileIsWatchedForWhatItsTimesLeaveInDoubt(
            String story, long modified, long changed, boolean resident, long expected) {
        assertThat(new Settling(30_000, resident).watchFor(NOW + modified, NOW + changed, NOW))
                .as(story)
                .isEqualTo(expected);
    }
}
