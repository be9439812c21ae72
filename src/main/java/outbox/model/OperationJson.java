package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.body.JsonObject;
import outbox.request.Secrets;

/** An operation as listings and notices give it. */
public final class OperationJson {
    private OperationJson() {}

    public static JsonObject of(Operation operation, @Nullable Instant nextAttemptAt, boolean reveal) {
        String group = operation.lane().group();
        DeliveryState delivery = operation.delivery();
        String url = reveal
                ? operation.content().url()
                : Secrets.maskUrl(operation.content().url());
        return new JsonObject()
                .put("id", operation.id())
                .put("key", operation.key())
                .put("kind", operation.lane().kind())
                .put("group", group.isEmpty() ? null : group)
                .put("state", operation.state())
                .put("method", operation.content().method())
                .put("url", url.isEmpty() ? null : url)
                .put("attempts", delivery.attempts())
                .put("enqueued_at", operation.enqueuedAt())
                .put("next_attempt_at", nextAttemptAt)
                .put("parked_reason", delivery.parkedReason())
                .put("last_status", delivery.lastStatus())
                .put("last_error", delivery.lastError())
                .put("last_attempt_at", delivery.lastAttemptAt())
                .put("may_have_been_applied", delivery.unanswered())
                .put("superseded", delivery.superseded())
                .put(
                        "batch_key",
                        operation.batch() == null ? null : operation.batch().key());
    }
}
