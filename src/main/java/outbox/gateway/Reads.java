package outbox.gateway;

import java.io.IOException;
import java.util.List;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.intake.EnqueueOptions;
import outbox.intake.socket.Problem;
import outbox.model.Outcome;
import outbox.runner.UnkeptRequest;
import outbox.source.SourceContext;
import outbox.transport.Request;
import outbox.transport.Transport;

/** Passes a request through with its kind's credentials, and keeps nothing of it. */
final class Reads {
    private final SourceContext context;
    private final Address address;
    private final Transport transport;

    Reads(SourceContext context, Address address) {
        this.context = context;
        this.address = address;
        transport = context.transports().get();
    }

    void passThrough(Visit visit, EnqueueOptions options, @Nullable Body body) throws IOException, HttpException {
        try (HeldReply held =
                new HeldReply(context.store().folder(), visit.config().maxSize())) {
            Body sent = body == null || body.length() == 0 ? null : body;
            Request request = UnkeptRequest.of(options, sent, context.random(), List.of(held));
            Outcome outcome = transport.send(LoopMark.addTo(request, address));
            held.end(outcome);
            Reply reply = held.whole();
            if (reply != null) {
                visit.answer(reply);
            } else {
                visit.request().refuse(new Problem(502, whyNoReply(outcome, held)));
            }
        }
    }

    /** Ends those in progress, and any later ones. */
    void abort() {
        transport.abort();
    }

    private static String whyNoReply(Outcome outcome, HeldReply held) {
        String lackOfRoom = held.lackOfRoom();
        if (lackOfRoom != null) {
            return "the server answered, but there is no room to hold its reply: " + lackOfRoom;
        }
        if (outcome.status() != null) {
            return "the server's reply broke off";
        }
        return "the server cannot be reached, and a read is not kept: " + outcome.detail();
    }
}
