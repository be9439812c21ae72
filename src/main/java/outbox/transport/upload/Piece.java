package outbox.transport.upload;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Set;
import outbox.body.Body;
import outbox.config.Upload;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;

/**
 * What came of one attempt at an upload.
 *
 * @param answer to its last call
 * @param checkpoint with the protocol's own state
 * @param problem what is wrong with a reply that looks like a success; empty if nothing is
 */
public record Piece(Answer answer, Checkpoint checkpoint, Result result, String problem) {
    public enum Result {
        /** There is more to send. */
        MORE,
        /** The answer is a failure that has applied nothing. */
        FAILED,
        /** The answer is the one to the whole operation. */
        LAST
    }

    /** Reads an answer as that to a whole request would be read. */
    public interface Judge {
        Outcome outcome(Answer answer) throws NotSent;
    }

    public Outcome outcome(Request request, Judge judge) throws NotSent {
        boolean last = result == Result.LAST;
        Outcome outcome;
        if (result == Result.MORE) {
            outcome = Outcome.of(Outcome.Type.DONE, "a piece", Outcome.Mark.PARTIAL);
        } else if (answer instanceof Answer.Reply reply && !problem.isEmpty()) {
            outcome = new Outcome(
                            Outcome.Type.RETRY,
                            reply.status(),
                            reply.status() + ", but " + problem,
                            Body.EMPTY,
                            Duration.ZERO,
                            Set.of(Outcome.Mark.UNANSWERED))
                    .with(reply.sentBytes(), "");
        } else {
            outcome = judge.outcome(answer);
        }
        // The server has seen the whole and turned it down, so a retry must begin afresh.
        boolean over = last
                && request.endpoint().uploadsBy(Upload.Protocol.TUS)
                && outcome.type() == Outcome.Type.REJECTED
                && !outcome.is(Outcome.Mark.REFUSED);
        return outcome.ofPiece(over ? Checkpoint.NONE : checkpoint, last);
    }

    static Piece more(Answer answer, Checkpoint checkpoint) {
        return new Piece(answer, checkpoint, Result.MORE, "");
    }

    static Piece last(Answer answer, Checkpoint checkpoint) {
        return new Piece(answer, checkpoint, Result.LAST, "");
    }

    /** {@code problem} counts only if the answer's status does not say that it failed. */
    static Piece failed(Answer answer, Checkpoint checkpoint, String problem) {
        return new Piece(
                answer,
                checkpoint,
                Result.FAILED,
                answer.success() != null && !AwsErrors.isError(requireNonNull(answer.success())) ? problem : "");
    }

    /** It starts again. One that is lost before it had a byte has failed, or the two could go round for ever. */
    static Piece forgotten(Answer answer, Checkpoint checkpoint) {
        return new Piece(
                answer,
                checkpoint.at(0, ""),
                checkpoint.done() > 0 ? Result.MORE : Result.FAILED,
                "the server has lost the upload, which starts again");
    }
}
