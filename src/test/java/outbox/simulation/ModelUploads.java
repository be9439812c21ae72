package outbox.simulation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.Options;
import outbox.transport.Request;

/**
 * Both ends of a protocol like tus. One attempt creates an upload, and each further one asks how much the server has
 * and sends the next piece. The runner and the store see only outcomes and checkpoints.
 */
final class ModelUploads {
    private static final int PIECES = 3;

    private static final class Upload {
        final byte[] body;
        long received;

        /** A piece has come, so the store has a checkpoint, and must finish the upload or abort it. */
        boolean owed;

        Upload(byte[] body) {
            this.body = body;
        }
    }

    /** By the state in their checkpoints. */
    private final Map<String, Upload> uploads = new HashMap<>();

    static boolean takes(Request request) {
        return request.endpoint().upload() != null && request.content().body() != null;
    }

    static boolean isAbort(Content content) {
        return content.options().has(Options.Name.STOP_UPLOAD);
    }

    /** Whether this attempt sends the piece that makes the server act. */
    boolean isLast(Request request) {
        Checkpoint stored = request.checkpoint();
        return stored.isCreated() && reachesTheEnd(uploadOf(request)) && stored.mayComplete(length(request));
    }

    /**
     * What the transport reports of an attempt.
     *
     * @param fate what a whole request would have got
     * @param arrives whether the server gets the piece, whatever becomes of its reply
     */
    Outcome attempt(Request request, Outcome fate, boolean arrives) {
        Checkpoint stored = request.checkpoint();
        boolean answered = fate.type() == Outcome.Type.DONE;
        if (!stored.isCreated()) {
            return answered ? more(create(request)) : fate.ofPiece(stored, false);
        }
        Upload upload = uploadOf(request);
        Checkpoint asked = stored.at(upload.received, stored.state());
        if (isLast(request)) {
            upload.owed = !answered;
            return fate.ofPiece(answered ? stored.at(upload.body.length, stored.state()) : asked, true);
        }
        upload.owed = true;
        if (arrives && !reachesTheEnd(upload)) {
            upload.received += pieceSize(upload);
        }
        return answered ? more(stored.at(upload.received, stored.state())) : fate.ofPiece(asked, false);
    }

    /** For an abort that has been sent, or that a store still holds. */
    void abort(Content abort) {
        uploads.get(abort.options().get(Options.Name.STOP_UPLOAD)).owed = false;
    }

    /** An export leaves checkpoints behind. */
    void excuseAll() {
        uploads.values().forEach(upload -> upload.owed = false);
    }

    /** Each upload that was begun must be finished, aborted, or still known to the store. */
    void checkNoneLeft(Collection<Checkpoint> stored) {
        List<String> known = new ArrayList<>();
        stored.forEach(checkpoint -> known.add(checkpoint.state()));
        uploads.forEach((state, upload) ->
                Ledger.check(!upload.owed || known.contains(state), "half an upload was left on the server: " + state));
    }

    private Checkpoint create(Request request) {
        String state = "TUS model " + uploads.size();
        Upload upload = new Upload(request.content().bodyOrEmpty().bytes());
        uploads.put(state, upload);
        return request.checkpoint().at(0, state).endingWithin(pieceSize(upload));
    }

    private Upload uploadOf(Request request) {
        Upload upload = uploads.get(request.checkpoint().state());
        Ledger.check(
                Arrays.equals(upload.body, request.content().bodyOrEmpty().bytes()),
                "an upload went on with another body");
        return upload;
    }

    private static Outcome more(Checkpoint reached) {
        return Outcome.of(Outcome.Type.DONE, "a piece", Outcome.Mark.PARTIAL).ofPiece(reached, false);
    }

    private static boolean reachesTheEnd(Upload upload) {
        return upload.received + pieceSize(upload) >= upload.body.length;
    }

    private static long pieceSize(Upload upload) {
        return ((long) upload.body.length + PIECES - 1) / PIECES;
    }

    private static long length(Request request) {
        return request.content().bodyOrEmpty().length();
    }
}
