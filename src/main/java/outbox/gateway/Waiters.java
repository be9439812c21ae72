package outbox.gateway;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import outbox.body.ReplySink;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.transport.Request;
import outbox.transport.Transport;

/** Brings the runner's replies and events to the programs that wait at one kind's gateway. */
final class Waiters {
    private final String kind;

    /** There is at most one waiter for each connection. Two may wait for one operation, under the same key. */
    private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();

    private volatile boolean dismissed;

    Waiters(String kind) {
        this.kind = kind;
    }

    Waiter add(HeldReply held) {
        Waiter waiter = new Waiter(held, waiting::remove);
        waiting.add(waiter);
        if (dismissed) {
            waiter.end();
        }
        return waiter;
    }

    /** Ends every wait, and any later one. */
    void dismiss() {
        dismissed = true;
        waiting.forEach(Waiter::end);
    }

    /** Makes an attempt of the runner's, and holds the reply for those who wait for it. */
    Outcome send(Request request, Transport transport) {
        List<HeldReply> held = new ArrayList<>();
        for (Waiter waiter : of(request.id())) {
            if (!waiter.isOver()) {
                held.add(waiter.held());
            }
        }
        List<ReplySink> sinks = new ArrayList<>(request.replySinks());
        sinks.addAll(held);
        Outcome outcome = transport.send(
                new Request(request.identity(), request.content(), request.past(), request.terms(), sinks));
        held.forEach(reply -> reply.end(outcome));
        return outcome;
    }

    void hear(Event event) {
        if (event instanceof Event.Delivered delivered) {
            of(delivered.operation().id()).forEach(Waiter::noteDelivery);
        } else if (event instanceof Event.Answered answered) {
            of(answered.operation().id()).forEach(Waiter::noteAttempt);
        } else if (event instanceof Event.Parked parked) {
            of(parked.operation().id()).forEach(Waiter::end);
        } else if (event instanceof Event.Troubled troubled
                && troubled.destination().kind().equals(kind)) {
            // Those behind the attempt that failed may now know that they wait in vain.
            waiting.forEach(Waiter::wake);
        }
    }

    private List<Waiter> of(long id) {
        return waiting.stream().filter(waiter -> waiter.id() == id).toList();
    }
}
