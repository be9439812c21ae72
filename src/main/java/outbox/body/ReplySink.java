package outbox.body;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Takes a whole reply, as it came, for a caller who waits for it. See {@link RawReply}. */
public interface ReplySink {
    /** An endless reply must not take the queue's last room. */
    long LEAST_FREE_BYTES = 16 << 20;

    /** Forgets any earlier reply, and returns the stream for the body of this one. */
    OutputStream begin(String facts, String head) throws IOException;

    /** The sink for the reply that follows a redirect with this head. */
    ReplySink after(String head);

    /** Whether the caller is still there, and there is room for more. */
    boolean takesMore();

    /** Tells, as the attempt ends, which secrets of the config went with it. The caller may not be their owner. */
    default void noteSecrets(List<String> secrets) {}
}
