package outbox.intake;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.Outcome;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * The operation that a line becomes.
 *
 * @param fault why it is parked as invalid; null for a good line
 */
record LineDraft(NewOperation operation, @Nullable Failure fault) {
    /** {@code input} goes before the line's number in a message. It is empty, or ends in a space. */
    static LineDraft of(LineReader.Line line, EnqueueOptions options, String input) {
        Body body = line.body();
        if (body == null) {
            throw Limits.lineTooLong();
        }
        Function<Failure, NewOperation> invalid = why -> options.invalid(
                body, Text.shorten(why.at(input + "line " + line.number()).sentence(), Outcome.DETAIL_CHARS));
        try {
            NewOperation draft = options.draft(body);
            if (line.flaw() != null) {
                throw Failure.data(line.flaw());
            }
            // From a pipe this is the only copy, so a line whose key conflicts is kept like any other bad line.
            return new LineDraft(draft.givenKey() == null ? draft : draft.orElse(invalid), null);
        } catch (Failure fault) {
            return new LineDraft(invalid.apply(fault), fault);
        }
    }
}
