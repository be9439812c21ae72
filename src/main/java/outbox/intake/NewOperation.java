package outbox.intake;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.request.Content;

/** An operation that has passed every check that does not need the store. */
public final class NewOperation {
    /** A key from the caller, and the hash of what it was given for. */
    public record GivenKey(String key, String contentHash) {
        public static @Nullable GivenKey of(@Nullable String key, Lane lane, Content content) {
            return key == null
                    ? null
                    : new GivenKey(
                            key,
                            Keys.contentHash(content.method(), content.url(), lane.group(), content.bodyOrEmpty()));
        }
    }

    /** Its id, key and checksum are still to be filled in, and so is its time unless it is imported. */
    public final Operation operation;

    final KindConfig settings;
    final @Nullable GivenKey givenKey;
    final @Nullable Stamping stamping;
    final boolean replace;
    final @Nullable Instant awaitUntil;

    public NewOperation(
            Operation operation,
            KindConfig settings,
            @Nullable GivenKey givenKey,
            @Nullable Stamping stamping,
            boolean replace,
            @Nullable Instant awaitUntil) {
        this.operation = operation;
        this.settings = settings;
        this.givenKey = givenKey;
        this.stamping = stamping;
        this.replace = replace;
        this.awaitUntil = awaitUntil;
    }

    Operation complete(long id, String key, @Nullable Body body, Instant now) {
        Content content = operation.content().withBody(body);
        Instant enqueuedAt = operation.enqueuedAt().equals(Instant.EPOCH) ? now : operation.enqueuedAt();
        return new Operation(
                id,
                key,
                operation.lane(),
                operation.origin(),
                operation.state(),
                content,
                content.bodyOrEmpty().checksum(),
                operation.json(),
                enqueuedAt,
                operation.expiry(),
                operation.batch(),
                operation.delivery());
    }
}
