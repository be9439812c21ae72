package outbox.transport.upload;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.transport.NotSent;
import outbox.transport.wire.Answer;

/**
 * What came of one attempt at an upload.
 *
 * @param answer to its last call
 * @param checkpoint with the protocol's own state
 * @param problem why the reply calls for another attempt, whatever its status; empty if the status decides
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

    public Outcome outcome(Judge judge) throws NotSent {
        return judged(judge).ofPiece(checkpoint, result == Result.LAST);
    }

    private Outcome judged(Judge judge) throws NotSent {
        if (result == Result.MORE) {
            return Outcome.of(Outcome.Type.DONE, "a piece", Outcome.Mark.PARTIAL);
        }
        if (!(answer instanceof Answer.Reply reply) || problem.isEmpty()) {
            return judge.outcome(answer);
        }
        Duration wait = reply.header("retry-after").isEmpty()
                ? Duration.ZERO
                : judge.outcome(answer).retryAfter();
        return Outcome.of(Outcome.Type.RETRY, reply.status() + ", but " + problem, Outcome.Mark.UNANSWERED)
                .withStatus(reply.status())
                .withRetryAfter(wait)
                .withBodyBytes(reply.bodyBytes());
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

    /** The answer's status would park the operation, but in this protocol it passes. */
    static Piece again(Answer answer, Checkpoint checkpoint, String problem) {
        return new Piece(answer, checkpoint, Result.FAILED, problem);
    }

    static Piece forgotten(Answer answer, Checkpoint checkpoint) {
        return restart(answer, checkpoint, "the server has lost the upload");
    }

    /** An upload that is given up before it had a byte has failed, or the two could go round for ever. */
    static Piece restart(Answer answer, Checkpoint checkpoint, String why) {
        return new Piece(answer, checkpoint.restarted(), checkpoint.done() > 0 ? Result.MORE : Result.FAILED, why);
    }
}
