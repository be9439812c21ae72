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
    private static final int MOST_LOSSES = 5;

    private Uploads() {}

    /** Whether {@link #next} is to make the attempt. */
    public static boolean takes(Request request) {
        Upload upload = request.endpoint().upload();
        return request.content().options().has(Options.Name.STOP_UPLOAD)
                || (upload != null && upload.takes(request.content()));
    }

    public static Piece next(Call whole, Request request, Caller caller) throws NotSent {
        String stop = request.content().options().get(Options.Name.STOP_UPLOAD);
        if (stop != null) {
            return abort(whole, request, stop.split(" ", 3), caller);
        }
        Upload.Protocol upload = requireNonNull(request.endpoint().upload()).protocol();
        String owner = owner(upload, whole);
        Checkpoint stored = request.checkpoint();
        Checkpoint own = stored.state().startsWith(owner)
                ? stored.at(stored.done(), stored.state().substring(owner.length()))
                : stored.state().isEmpty() ? stored : Checkpoint.NONE;
        Piece piece = protocol(upload).next(whole, request, own, caller);
        Checkpoint reached = piece.checkpoint();
        if (reached.losses() > MOST_LOSSES) {
            String why = "the server has lost the upload " + reached.losses()
                    + " times; it may keep unfinished ones for too short a time";
            return new Piece(
                    new Answer.None(Outcome.of(Outcome.Type.REJECTED, why)), Checkpoint.NONE, Piece.Result.FAILED, "");
        }
        return new Piece(
                piece.answer(),
                reached.state().isEmpty() ? reached : reached.at(reached.done(), owner + reached.state()),
                piece.result(),
                piece.problem());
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
                        && !answer.hasStatus(408, 429)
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
