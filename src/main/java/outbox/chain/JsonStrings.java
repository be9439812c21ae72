package outbox.chain;

import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/**
 * Tells which positions of a JSON text are within a string. The text need not be valid, since it may hold {{names}}.
 */
final class JsonStrings {
    private final InputStream text;
    private long position;
    private OptionalLong openingQuote = OptionalLong.empty();

    JsonStrings(InputStream text) {
        this.text = text;
    }

    /** Where the string that is open at {@code target} began; empty outside strings. It reads only forwards. */
    OptionalLong openAt(long target) throws IOException {
        while (position < target) {
            int next = text.read();
            if (next == '"') {
                openingQuote = openingQuote.isEmpty() ? OptionalLong.of(position) : OptionalLong.empty();
            } else if (next == '\\' && text.read() >= 0) {
                position++;
            }
            position++;
        }
        return openingQuote;
    }
}
