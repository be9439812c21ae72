package outbox.transport.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.body.Text;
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
     * The server answered.
     *
     * @param headers by lower-cased name
     * @param head the status line and the headers as they came, a character for each byte
     * @param whole false if the body stalled, broke off or ran past the limit
     * @param bodyBytes how much of the request's body left
     */
    record Reply(
            int status,
            String phrase,
            Map<String, String> headers,
            String head,
            Body body,
            boolean whole,
            long bodyBytes)
            implements Answer {
        private static final int MOST_DECODED = 8 << 20;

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

        /** The start of the body without its coding, as far as that can be undone. */
        public Body decoded() {
            if (header("content-encoding").isEmpty()) {
                return body;
            }
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            try (InputStream in = Codings.decode(body.open(), header("content-encoding"))) {
                byte[] block = new byte[8192];
                for (int count; plain.size() < MOST_DECODED && (count = in.read(block)) >= 0; ) {
                    plain.write(block, 0, count);
                }
            } catch (IOException brokenOrMislabelled) {
                // Text under a wrong label is of use. Bytes that are still coded could hide a secret.
                if (plain.size() == 0 && Text.isUtf8(body.bytes())) {
                    return body;
                }
            }
            return Body.of(plain.toByteArray());
        }
    }

    /** No status came from the server. */
    record None(Outcome outcome) implements Answer {}
}
