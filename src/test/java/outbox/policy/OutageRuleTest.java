package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static outbox.policy.Answers.answer;

import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rule for outages, case by case. */
class OutageRuleTest {

    /**
     * A run is "MINUTES ANSWER", which everything gets, or "MINUTES ANSWER ID...", which only those get. Returns the
     * tries of each run.
     */
    private static String runs(PaperLane lane, String script) {
        StringJoiner all = new StringJoiner(", ");
        for (String run : script.split(", ", -1)) {
            List<String> words = List.of(run.split(" ", -1));
            List<String> ids = words.subList(2, words.size());
            all.add(lane.run(
                    Integer.parseInt(words.get(0)),
                    id -> answer(ids.isEmpty() || ids.contains(String.valueOf(id)) ? words.get(1) : "200")));
        }
        return all.toString();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a short fault reorders nothing         | 3 | 0 500 1, 29 500 1, 5 200           | 1, 1, 1+ 2+ 3+
            one bad operation steps aside          | 3 | 0 500 1, 30 500 1, 60 200          | 1, 1 2+ 1 3+, 1+
            the next bad one waits no half hour    | 4 | 0 500 1 3, 30 500 1 3              | 1, 1 2+ 1 3 4+ 3
            those aside go in turn                 | 3 | 0 500 1 2, 30 500 1 2, 60 500, 60 500 | 1, 1 2 3+ 1 2, 1, 2
            and in order once one is accepted      | 4 | 0 500, 30 500 1 2 3, 60 500, 60 200 | 1, 1 2 3 4+ 1 2 3, 1, 2+ 1+ 3+
            a rejection parks at once              | 2 | 0 422 1                            | 1! 2+
            so does a typo with few waiting        | 2 | 0 403                              | 1! 2!
            a typo in a backlog needs a witness    | 3 | 0 403 1                            | 1 2+ 1! 3+
            one witness convicts all before it     | 5 | 0 403 1 2 3 4                      | 1 2 3 4 5+ 1! 2! 3! 4!
            the first run of an outage is short    | 20 | 0 403, 6 403                      | 1 2 3 4 5 6 7, 1 2 3 8 9 10 11 12 13 14 15
            then the others go in turn             | 5 | 0 403, 6 403, 6 403, 6 403         | 1 2 3 4 5, 1 2 3 4, 1 2 3 5, 1 2 3 4
            after an outage all arrive in order    | 4 | 0 502, 30 502, 6 200               | 1, 1 2 3 4, 1+ 2+ 3+ 4+
            a bad one after an outage is found     | 4 | 0 500, 30 500, 6 500 1             | 1, 1 2 3 4, 1 2+ 1 3+ 1 4+
            a quota forgives earlier failures      | 6 | 0 403, 1440 403 3 4 5 6            | 1 2 3 4 5 6, 1+ 2+ 3 4 5 6
            being offline needs no witness         | 3 | 0 offline, 60 offline, 6 200       | 1, 1, 1+ 2+ 3+
            nor does a later that is for everyone  | 3 | 0 later, 60 later, 6 200           | 1, 1, 1+ 2+ 3+
            a 429 may be about one operation       | 3 | 0 429 1, 29 429 1, 6 429 1         | 1, 1, 1 2+ 1 3+
            after a timeout a witness waits        | 3 | 0 timeout 1, 30 timeout 1, 2 timeout 1, 2 timeout 1 | 1, 1, 2+ 1, 3+ 1
            """)
    void aLaneTries(String rule, int operations, String script, String tries) {
        assertThat(runs(new PaperLane(operations), script)).isEqualTo(tries);
    }

    @Test
    void anOutageOfTimeoutsSeldomLeavesAWitnessWaiting() {
        PaperLane lane = new PaperLane(5);

        String tries = runs(lane, String.join(", ", Collections.nCopies(40, "60 timeout")));

        assertThat(tries.split(", ", -1)).filteredOn(id -> !id.equals("1")).containsExactly("2", "3", "4", "5", "2");
    }

    @ParameterizedTest
    @CsvSource({"500, '1, 1 2'", "502, '1, 1'"})
    void aLaterWriteToTheSameUrlIsAWitnessOnlyIfTheServerItselfSaysThatItFailed(String status, String tries) {
        PaperLane lane = new PaperLane(2);
        lane.sameUrl = true;

        assertThat(runs(lane, "0 " + status + ", 30 " + status)).isEqualTo(tries);
    }

    @Test
    void aRefusalAtAnAddressThatHasWorkedWaitsForAWitness() {
        PaperLane lane = new PaperLane(1);
        lane.addressWorked = true;
        assertThat(runs(lane, "0 403, 600 403")).isEqualTo("1, 1");

        lane.add(1);

        assertThat(runs(lane, "0 403 1")).isEqualTo("1 2+ 1!");
    }

    @Test
    void onlyAFailureAfterAnotherWasAcceptedSpendsAnAttempt() {
        PaperLane lane = new PaperLane(2);
        runs(lane, "0 500, 30 500, 60 500");
        assertThat(lane.attemptsOf(1)).isZero();

        lane.add(1);
        runs(lane, "6 500 1 2, 60 500, 60 500");

        assertThat(lane.attemptsOf(1)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"0, 5", "400000, 120", "2000000, 360"})
    void theLongestBackoffGrowsWithWhatEachAttemptCosts(long bodyBytes, int minutes) {
        PaperLane lane = new PaperLane(2);
        for (int run = 0; run < 14; run++) {
            lane.run(361, id -> answer("500").withBodyBytes(id == 1 ? bodyBytes : 0));
        }

        assertThat(lane.backoff()).hasMinutes(minutes);
    }
}
