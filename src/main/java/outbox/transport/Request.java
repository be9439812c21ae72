package outbox.transport;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.ReplySink;
import outbox.config.Endpoint;
import outbox.config.Upload;
import outbox.model.Appearance;
import outbox.model.Checkpoint;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.request.Options;

/**
 * One attempt, as a transport is asked to make it.
 *
 * @param replySinks of the callers who wait for the whole reply
 */
public record Request(Identity identity, Content content, Past past, Terms terms, List<ReplySink> replySinks) {
    /** Which operation it is, and the key that it is sent under. */
    public record Identity(long id, Lane lane, String key) {
        /** The id where a command is only asked something. */
        public static final long NO_OPERATION = -1;
    }

    /**
     * What has happened since the enqueue.
     *
     * @param attempts how many were made, whether or not they were spent
     * @param unanswered one under this key may have been applied
     * @param troubled the last one failed, or was cut short
     * @param appearance the destination's; while it names a portal, only the check for that may be sent
     * @param age how long it has waited, if the server is to be told; otherwise null
     */
    public record Past(
            int attempts,
            boolean unanswered,
            boolean troubled,
            Checkpoint checkpoint,
            Appearance appearance,
            @Nullable Duration age) {
        public static final Past NONE = new Past(0, false, false, Checkpoint.NONE, Appearance.UNKNOWN, null);
    }

    /**
     * How it is to be sent.
     *
     * @param room the largest body that its budgets allow
     * @param replyBytes how much of the reply is held in memory
     */
    public record Terms(Endpoint endpoint, Duration timeout, boolean gzip, long room, int replyBytes) {}

    public long id() {
        return identity.id;
    }

    public Lane lane() {
        return identity.lane;
    }

    public String key() {
        return identity.key;
    }

    /** Counts from 1. */
    public int attempt() {
        return past.attempts + 1;
    }

    public Checkpoint checkpoint() {
        return past.checkpoint;
    }

    public Endpoint endpoint() {
        return terms.endpoint;
    }

    public Duration timeout() {
        return terms.timeout;
    }

    /** Whether the config, or the signature that it asks for, says that the server is S3 or its like. */
    public boolean goesToS3() {
        String signing = content.options().get(Options.Name.AWS_SIGV4);
        return endpoint().uploadsBy(Upload.Protocol.S3)
                || (endpoint().login() instanceof Endpoint.Aws aws
                        && aws.service().equals("s3"))
                || (signing != null && signing.matches("[^:]*:s3:.*"));
    }

    /** Whether its errors are in AWS's manner. */
    public boolean speaksAws() {
        return endpoint().uploadsBy(Upload.Protocol.S3)
                || endpoint().login() instanceof Endpoint.Aws
                || content.options().has(Options.Name.AWS_SIGV4);
    }
}
