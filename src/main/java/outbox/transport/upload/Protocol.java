package outbox.transport.upload;

import outbox.body.Body;
import outbox.model.Checkpoint;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/** One way of sending a body in pieces. {@code whole} is the call that would send it in one. */
interface Protocol {
    /** The checkpoint's state is this protocol's, and empty at the start. */
    Piece next(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent;

    /** The call that makes the server drop what it has. */
    Call abort(Call whole, Request request, String state);

    /**
     * Reads the body through, which fails if it is damaged. The call that makes the file count must not go before that.
     */
    static void verify(Body body) {
        body.checksum();
    }
}
