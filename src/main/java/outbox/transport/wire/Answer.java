package outbox.transport.wire;

import java.util.Map;
import outbox.body.Body;
import outbox.model.Outcome;

/** What came of a {@link Call}. */
public sealed interface Answer {
    /**
     * The server answered.
     *
     * @param headers by lower-cased name
     * @param whole false if the body stalled, broke off or ran past the limit
     */
    record Reply(int status, String phrase, Map<String, String> headers, Body body, boolean whole) implements Answer {
        public String header(String name) {
            return headers.getOrDefault(name, "");
        }

        public boolean isSuccess() {
            return status / 100 == 2;
        }
    }

    /** No status came from the server. */
    record None(Outcome outcome) implements Answer {}
}
