package outbox.transport.upload;

import java.util.List;
import java.util.UUID;
import outbox.body.Body;
import outbox.body.Text;
import outbox.config.ReplyRules;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/** One way of sending a body in pieces. {@code whole} is the call that would send it in one. */
interface Protocol {
    /** The checkpoint's state is this protocol's, and empty at the start. */
    Piece next(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent;

    /** The call that makes the server drop what it has. */
    Call abort(Call whole, Request request, String state);

    /**
     * A server that honours keys would answer a new creation with the upload that was given up. So each has a key of
     * its own, which is the same whenever that creation is repeated.
     */
    static Call withKeyOfCreation(Call creation, Request request, Checkpoint checkpoint) {
        if (checkpoint.restarts() == 0) {
            return creation;
        }
        UUID key = UUID.nameUUIDFromBytes(Text.bytes(request.key() + " " + checkpoint.restarts()));
        String value = request.endpoint().keyQuoted() ? "\"" + key + "\"" : key.toString();
        return creation.with(List.of(Header.implied(request.endpoint().keyHeader(), value)));
    }

    /** A server that honours keys says 409 while it is still at work on the same creation. */
    static Piece notCreated(Answer answer, Request request, Checkpoint checkpoint, String problem) {
        if (answer.hasStatus(409) && request.past().troubled()) {
            return Piece.again(answer, checkpoint, "the server may still be creating the upload");
        }
        return Piece.failed(answer, checkpoint, problem);
    }

    /** A HEAD shows that the server has the whole file. It has no body, so it can neither meet nor fail an expect. */
    static Piece foundComplete(Answer head, Request request, Checkpoint checkpoint) {
        List<ReplyRules.Field> expect = request.endpoint().replies().expect();
        if (expect == null || expect.isEmpty()) {
            return Piece.last(head, checkpoint);
        }
        Outcome unsure = Outcome.of(
                Outcome.Type.REJECTED,
                "the server has the whole file, but the reply that expect would check was lost",
                Outcome.Mark.UNSURE,
                Outcome.Mark.UNANSWERED);
        return Piece.last(new Answer.None(unsure), checkpoint);
    }

    /**
     * Reads the body through, which fails if it is damaged. The call that makes the file count must not go before that.
     */
    static void verify(Body body) {
        body.checksum();
    }
}
