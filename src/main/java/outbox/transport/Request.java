package outbox.transport;

import java.time.Duration;
import outbox.config.Endpoint;
import outbox.model.Lane;
import outbox.request.Content;

/**
 * One attempt, as a transport is asked to make it.
 *
 * @param unanswered an earlier attempt under this key may have been applied
 * @param behindPortal the destination last looked like a captive portal, so only the check for one may be sent
 */
public record Request(
        long id,
        Lane lane,
        String key,
        Content content,
        int attempt,
        boolean gzip,
        boolean unanswered,
        boolean behindPortal,
        Duration timeout,
        Endpoint endpoint) {}
