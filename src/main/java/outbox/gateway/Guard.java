package outbox.gateway;

import org.jspecify.annotations.Nullable;
import outbox.intake.socket.ClientRequest;
import outbox.intake.socket.Problem;

/** Who may not use a gateway. Any web page can have a browser send to a loopback port, also under a name of its own. */
final class Guard {
    private Guard() {}

    /** Null if the request may come in. */
    static @Nullable Problem objectionTo(ClientRequest request) {
        // Not Sec-Fetch-Mode, which Node's fetch sends too.
        if (request.has("Origin") || request.has("Sec-Fetch-Site")) {
            return new Problem(
                    403, "a gateway takes no request from a web page, and this has Origin or Sec-Fetch-Site");
        }
        if (!request.values("Host").stream().allMatch(Address::isLoopback)) {
            return new Problem(403, "a gateway takes requests only for a Host that is loopback, such as 127.0.0.1");
        }
        if (LoopMark.isOn(request)) {
            return new Problem(508, "the kind's url points at a gateway of this runner; give it the url of the server");
        }
        if (!request.target().startsWith("/")) {
            return new Problem(400, "the target of a request must be a path");
        }
        return null;
    }
}
