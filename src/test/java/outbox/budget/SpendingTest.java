package outbox.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.Budget;

class SpendingTest {
    private static final Budget BUDGET = Budget.parse("100/month");

    /** Each word is a date and what is then spent. The last is only a date. */
    @ParameterizedTest
    @CsvSource({
        "2026-12-05:60 2026-12-31, 60",
        "2026-12-05:60 2027-01-01, 0",
        "1970-01-02:60 2027-01-10, 60",
        "1970-01-02:60 1970-02-01, 0",
        "2026-12-05:60 1970-01-01, 60",
        "2026-12-05:60 1970-01-01:30 2026-12-06, 90",
        "2026-12-05:60 1970-01-01:30 2027-01-06, 0",
        "2026-12-05:60 2026-10-31:10 2026-11-01, 70",
        "2026-11-05:10 2026-12-05:60 2026-11-30:20 2026-12-06, 80",
        "2026-12-05:60 2099-01-01:30 2026-12-06, 90",
        "2026-12-05:60 2099-01-01:30 2026-12-06:0 2027-01-01, 0",
        "2099-01-01:100 2026-12-06:0 2026-12-30, 100",
        "2099-01-01:100 2026-12-06:0 2027-01-07, 0"
    })
    void aWrongClockGivesNoSecondBudgetAndWithholdsNoneForEver(String story, long used) {
        Spending spending = Spending.NONE;
        for (String word : story.split(" ", -1)) {
            String[] parts = (word + ":0").split(":", -1);
            spending = Spending.parse(spending.text())
                    .at(BUDGET, Instant.parse(parts[0] + "T12:00:00Z"))
                    .plus(Long.parseLong(parts[1]));
        }
        assertThat(spending.used()).isEqualTo(used);
    }
}
