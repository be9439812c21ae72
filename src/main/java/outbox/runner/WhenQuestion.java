package outbox.runner;

import java.time.Duration;
import java.util.List;
import outbox.config.Endpoint;
import outbox.config.When;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.transport.Request;
import outbox.util.Limits;

/** A kind's {@code when}, to be run as an {@code exec} is. */
public record WhenQuestion(String kind, When when, Duration timeout) {
    Request request() {
        return new Request(
                new Request.Identity(Request.Identity.NO_OPERATION, new Lane(kind, ""), ""),
                new Content("", "", Headers.of(List.of()), null),
                Request.Past.NONE,
                new Request.Terms(Endpoint.DEFAULT.running(when.command()), timeout, false, 0, Limits.REPLY_BYTES),
                List.of());
    }
}
