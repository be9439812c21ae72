package outbox.transport;

import java.time.Duration;
import java.util.List;
import outbox.body.ReplyFile;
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
 * @param attempt counts from 1, whether or not the earlier ones were spent
 * @param unanswered an earlier attempt under this key may have been applied
 * @param appearance while it names a portal, only the check for that may be sent
 * @param troubled its last attempt failed, or was cut short
 * @param room the largest body that its budgets allow
 */
public record Request(
        long id,
        Lane lane,
        String key,
        Content content,
        int attempt,
        boolean gzip,
        boolean unanswered,
        Appearance appearance,
        Duration timeout,
        Endpoint endpoint,
        List<ReplyFile> replyFiles,
        Checkpoint checkpoint,
        boolean troubled,
        long room) {
    /** Whether the config, or the signature that it asks for, says that the server is S3 or its like. */
    public boolean goesToS3() {
        String signing = content.options().get(Options.Name.AWS_SIGV4);
        return endpoint.uploadsBy(Upload.Protocol.S3)
                || (endpoint.login() instanceof Endpoint.Aws aws
                        && aws.service().equals("s3"))
                || (signing != null && signing.matches("[^:]*:s3:.*"));
    }

    /** Whether its errors are in AWS's manner. */
    public boolean speaksAws() {
        return endpoint.uploadsBy(Upload.Protocol.S3)
                || endpoint.login() instanceof Endpoint.Aws
                || content.options().has(Options.Name.AWS_SIGV4);
    }
}
