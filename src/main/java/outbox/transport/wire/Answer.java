package outbox.transport.wire;

import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Outcome;

/** What came of a {@link Call}. */
public sealed interface Answer {
    /** Null unless it is a reply with a 2xx status. */
    default @Nullable Reply success() {
        return this instanceof Reply reply && reply.isSuccess() ? reply : null;
    }

    default boolean hasStatus(int... statuses) {
        return this instanceof Reply reply && IntStream.of(statuses).anyMatch(status -> status == reply.status());
    }

    /**
     * The server answered. This may hold secrets, so it never leaves the transport.
     *
     * @param headers by lower-cased name
     * @param head the status line and the headers as they came, a character for each byte
     * @param bodyBytes how much of the request's body left
     */
    record Reply(int status, String phrase, Map<String, String> headers, String head, Payload payload, long bodyBytes)
            implements Answer {

        public String header(String name) {
            return headers.getOrDefault(name, "");
        }

        public boolean isSuccess() {
            return status / 100 == 2;
        }

        /** In lower case, and without parameters. */
        public String mediaType() {
            return header("content-type").split(";", -1)[0].strip().toLowerCase(Locale.ROOT);
        }

        public Body decoded() {
            return payload.decoded();
        }
    }

    /** No status came from the server. */
    record None(Outcome outcome) implements Answer {}
}
