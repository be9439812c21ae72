package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.model.Checkpoint;
import outbox.model.DeliveryState;
import outbox.model.Outcome;

/** One piece of an upload: a {@link Scene}, and the bytes that the server had before and after it. */
class PiecesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            piece           | 0  | 0  | true
            broken last=502 | 0  | 10 | true
            broken          | 10 | 10 | true
            broken last=502 | 10 | 10 | false
            broken          | 0  | 0  | false
            offline         | 10 | 10 | false
            422             | 0  | 10 | false
            200             | 10 | 20 | false
            """)
    void anUploadGoesStraightOnAfterProgressAndAfterTheFirstDrop(
            String scene, long before, long after, boolean goesOn) {
        assertThat(piece(scene, before, after).goesOn()).isEqualTo(goesOn);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            piece | 20 | 0 | 0 |            | false
            piece | 10 | 2 | 3 |            | true
            503   | 20 | 0 | 0 | status 503 | false
            502   | 20 | 0 | 0 | status 502 | true
            """)
    void progressClearsWhatWasHeldAgainstAnUpload(
            String answer, long after, int attempts, int failures, String error, boolean unanswered) {
        DeliveryState delivery = piece(answer + " attempts=2 failures=3 unanswered_ago=5", 10, after)
                .transition()
                .delivery();
        assertThat(delivery.attempts()).isEqualTo(attempts);
        assertThat(delivery.failures().count()).isEqualTo(failures);
        assertThat(delivery.lastError()).isEqualTo(error);
        assertThat(delivery.unanswered()).isEqualTo(unanswered);
    }

    @ParameterizedTest
    @CsvSource({"20, false", "10, true"})
    void anUploadStaysTheWitnessUntilItMakesProgress(long after, boolean isStillWitness) {
        assertThat(piece("piece failing=30 witness id=2", 10, after).route().hasWitness())
                .isEqualTo(isStillWitness);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            piece unanswered_ago=5 | none  | 0 | true
            piece unanswered_ago=5 | other | 1 | true
            piece unanswered_ago=5 | same  | 0 | false
            piece                  | none  | 0 | false
            """)
    void progressRulesOutNothingThatCameBeforeTheUpload(String words, String earlier, int restarts, boolean stays) {
        Scene scene = new Scene(words);
        Checkpoint before = earlier.equals("none") ? Checkpoint.NONE : Checkpoint.NONE.at(0, earlier);
        Checkpoint created = (restarts == 0 ? Checkpoint.NONE : before.restarted()).at(0, "same");
        Outcome piece = scene.attempt().outcome();
        Checkpoint stored = Checkpoint.parse(new Pieces(scene.attempt(piece.ofPiece(created, false)), before)
                .reached()
                .text());

        Pieces next =
                new Pieces(scene.attempt(piece.ofPiece(stored.at(10, "same").endingWithin(5), false)), stored);

        assertThat(next.transition().delivery().unanswered()).isEqualTo(stays);
    }

    private static Pieces piece(String words, long before, long after) {
        Scene scene = new Scene(words);
        Outcome outcome = scene.attempt().outcome().ofPiece(Checkpoint.NONE.at(after, "upload"), /* last= */ true);
        return new Pieces(scene.attempt(outcome), Checkpoint.NONE.at(before, "upload"));
    }
}
