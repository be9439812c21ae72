package outbox.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"on_park,", "colour,", "x,", "urll, url", "oder, order", "time, timeout", "timeuot, timeout"})
    void onlyAWordThatIsNearIsSuggested(String word, String meant) {
        assertThat(Suggestions.nearest(word, List.of("url", "order", "timeout", "rate")))
                .isEqualTo(Optional.ofNullable(meant));
    }

    @ParameterizedTest
    @CsvSource({
        "250ms, 250",
        "30s, 30000",
        "5m, 300000",
        "2h, 7200000",
        "7d, 604800000",
        "3, 3000",
        "0.5, 500",
        "1.5h, 5400000"
    })
    void durationsReadAsPeopleWriteThem(String text, long millis) {
        assertThat(Durations.parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s", "-1s", "5 minutes", "1e3", "1h30m", "99999999999d", "1..2"})
    void anythingElseIsNoDuration(String text) {
        assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining("not a duration");
    }

    @ParameterizedTest
    @CsvSource({"800, 800", "500KiB, 512000", "1GiB, 1073741824", "2MB, 2000000", "1.5 MiB, 1572864"})
    void sizesReadInBothFamiliesOfUnits(String text, long bytes) {
        assertThat(Sizes.parse(text)).isEqualTo(bytes);
    }
}
