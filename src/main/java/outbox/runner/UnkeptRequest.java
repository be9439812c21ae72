package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.ReplySink;
import outbox.config.Endpoint;
import outbox.intake.EnqueueOptions;
import outbox.model.Keys;
import outbox.request.Content;
import outbox.transport.Request;
import outbox.util.Failure;
import outbox.util.Limits;

/** A request that the store knows nothing of. It has its kind's address and credentials, and is made once, whole. */
public final class UnkeptRequest {
    private UnkeptRequest() {}

    public static Request of(
            EnqueueOptions options, @Nullable Body body, RandomGenerator random, List<ReplySink> sinks) {
        Endpoint endpoint = options.settings().endpoint();
        if (!endpoint.exec().isEmpty()) {
            throw Failure.usage("the kind " + options.lane().kind()
                    + " delivers through a command, which answers no question; add --keep");
        }
        Content content = options.content().withBody(body);
        Request.Terms terms = new Request.Terms(
                endpoint.withoutPortalCheck().with(new Endpoint.Transfer(null, endpoint.bytesPerSecond())),
                content.timeout(options.settings().retryPolicy().timeout()),
                /* gzip= */ false,
                /* room= */ Long.MAX_VALUE,
                Limits.REPLY_BYTES);
        String key = requireNonNullElse(options.key(), Keys.random(random));
        return new Request(new Request.Identity(0, options.lane(), key), content, Request.Past.NONE, terms, sinks);
    }
}
