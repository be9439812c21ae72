package outbox.transport.upload;

import static java.util.Objects.requireNonNull;

import outbox.model.Checkpoint;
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
