package outbox.transport.upload;

import static java.util.Objects.requireNonNull;

import outbox.body.Body;
import outbox.config.Upload;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/** Chooses the protocol, and sees that a checkpoint is used only for the upload that made it. */
public final class Uploads {
    /** A server that keeps losing an upload would otherwise be sent it for ever. */
    static final int MOST_LOSSES = 5;

    private Uploads() {}

    /** Whether {@link #next} is to make the attempt. */
    public static boolean takes(Request request) {
        if (request.content().options().has(Options.Name.STOP_UPLOAD)) {
            return true;
        }
        Upload upload = request.endpoint().upload();
        if (upload == null) {
            return false;
        }
        // An upload that is under way goes on, though a larger piece in the config would now hold all of it.
        boolean underWay =
                request.checkpoint().state().startsWith(upload.protocol().name() + " ");
        return underWay ? upload.suits(request.content()) : upload.takes(request.content());
    }

    public static Piece next(Call whole, Request request, Caller caller) throws NotSent {
        String stop = request.content().options().get(Options.Name.STOP_UPLOAD);
        if (stop != null) {
            return abort(whole, request, stop.split(" ", 3), caller);
        }
        Upload.Protocol upload = requireNonNull(request.endpoint().upload()).protocol();
        String owner = owner(upload, whole);
        Piece piece = protocol(upload).next(whole, request, ownedBy(owner, request.checkpoint()), caller);
        Checkpoint reached = piece.checkpoint();
        if (reached.losses() > MOST_LOSSES) {
            return givenUp(piece);
        }
        return new Piece(
                piece.answer(),
                reached.isCreated() ? reached.at(reached.done(), owner + reached.state()) : reached,
                piece.result(),
                piece.problem());
    }

    /** With the protocol's own state. An upload to another address is given up. */
    private static Checkpoint ownedBy(String owner, Checkpoint stored) {
        if (stored.state().startsWith(owner)) {
            return stored.at(stored.done(), stored.state().substring(owner.length()));
        }
        return stored.isCreated() ? stored.restarted().withoutLosses() : stored;
    }

    private static Piece givenUp(Piece piece) {
        Checkpoint reached = piece.checkpoint();
        String cause =
                reached.isCreated() || piece.problem().isEmpty() ? "the server did not keep it" : piece.problem();
        String why = "the upload has failed " + reached.losses() + " times, the last time because " + cause;
        Checkpoint afresh = reached.isCreated() ? reached.restarted() : reached;
        return new Piece(
                new Answer.None(Outcome.of(Outcome.Type.REJECTED, why)),
                afresh.withoutLosses(),
                Piece.Result.FAILED,
                "");
    }

    /** Any refusal ends it too: the server need not support this, and nobody has to mend anything. */
    private static Piece abort(Call whole, Request request, String[] state, Caller caller) throws NotSent {
        Upload.Protocol upload = state[0].equals(Upload.Protocol.TUS.name()) ? Upload.Protocol.TUS : Upload.Protocol.S3;
        // Under a config that now points elsewhere, the old server can no longer be asked.
        boolean reachable = state.length == 3 && owner(upload, whole).equals(state[0] + " " + state[1] + " ");
        Answer answer = reachable ? caller.call(protocol(upload).abort(whole, request, state[2])) : null;
        boolean over = answer == null
                || (answer instanceof Answer.Reply reply
                        && (reply.status() < 500 || reply.status() == 501)
                        && !answer.hasStatus(408, 423, 429)
                        && AwsErrors.type(reply) == null);
        return Piece.last(
                over ? new Answer.None(Outcome.of(Outcome.Type.DONE, "aborted")) : requireNonNull(answer),
                Checkpoint.NONE);
    }

    /** The query is left out, since it may hold a token that is rotated. */
    private static String owner(Upload.Protocol upload, Call whole) {
        return upload.name() + " "
                + Body.of(Url.withoutQuery(whole.url().text())).checksum() + " ";
    }

    private static Protocol protocol(Upload.Protocol upload) {
        return upload == Upload.Protocol.TUS ? new Tus() : new S3Multipart();
    }
}
