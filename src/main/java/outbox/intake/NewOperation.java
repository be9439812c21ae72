package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.late.Dating;
import outbox.late.Undated;
import outbox.model.Checksum;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/**
 * An operation that has passed every check that does not need the store.
 *
 * @param operation its id, key and checksum are still to be filled in, and so is its time unless it is imported
 */
public record NewOperation(Operation operation, KindConfig config, Handling handling, Source source) {
    public NewOperation(
            Operation operation,
            KindConfig config,
            @Nullable GivenKey givenKey,
            @Nullable Stamping stamping,
            boolean replace) {
        this(operation, config, new Handling(givenKey, stamping, null, replace, null), Source.OWNER);
    }

    /**
     * What is to be done as the operation is stored.
     *
     * @param undated null unless lines of its body are to get a timestamp
     * @param onConflict what to store in its place if its key is known with other content; null to refuse it
     */
    record Handling(
            @Nullable GivenKey givenKey,
            @Nullable Stamping stamping,
            @Nullable Undated undated,
            boolean replace,
            @Nullable Function<Failure, NewOperation> onConflict) {}

    /**
     * Where the operation comes from.
     *
     * @param sender a user who may replace only their own operations; null for the store's owner
     * @param moved the file that is to leave its place once the operation is stored
     * @param moveName what the store remembers that move by; null to derive it from the request
     * @param lastReply of an imported operation: the start of the last reply that it got
     */
    record Source(
            @Nullable String sender,
            @Nullable SourceFile moved,
            @Nullable String moveName,
            Body lastReply) {
        static final Source OWNER = new Source(null, null, null, Body.EMPTY);
    }

    /**
     * A key from the caller, and the hash of what it was given for.
     *
     * @param imported the hash came with it, and says nothing of any edit since
     * @param force store it even if it was discarded
     * @param parents of one that is imported: those that it follows, by their ids in the store that it came from
     */
    public record GivenKey(String key, String contentHash, boolean imported, boolean force, Map<Long, Parent> parents) {
        static @Nullable GivenKey of(@Nullable String key, Lane lane, Content content, boolean force) {
            return key == null ? null : new GivenKey(key, hash(lane, content), false, force, Map.of());
        }

        public static String hash(Lane lane, Content content) {
            return Keys.contentHash(
                    content.method(),
                    content.url() + content.options().identity(),
                    lane.group(),
                    content.bodyOrEmpty());
        }
    }

    public record Parent(String kind, String key) {}

    public @Nullable GivenKey givenKey() {
        return handling.givenKey();
    }

    public @Nullable Stamping stamping() {
        return handling.stamping();
    }

    public boolean replace() {
        return handling.replace();
    }

    public @Nullable Function<Failure, NewOperation> onConflict() {
        return handling.onConflict();
    }

    public @Nullable String sender() {
        return source.sender();
    }

    public @Nullable SourceFile moved() {
        return source.moved();
    }

    public Body lastReply() {
        return source.lastReply();
    }

    NewOperation with(Content content) {
        return new NewOperation(operation.with(content), config, handling, source);
    }

    public NewOperation as(Role role) {
        return new NewOperation(operation.as(role), config, handling, source);
    }

    NewOperation orElse(Function<Failure, NewOperation> other) {
        Handling changed = new Handling(givenKey(), stamping(), handling.undated(), replace(), other);
        return new NewOperation(operation, config, changed, source);
    }

    NewOperation toBeDated(Undated undated) {
        Handling changed = new Handling(givenKey(), stamping(), undated, replace(), onConflict());
        return new NewOperation(operation, config, changed, source);
    }

    public NewOperation from(@Nullable String user) {
        return new NewOperation(operation, config, handling, new Source(user, moved(), source.moveName(), lastReply()));
    }

    public NewOperation moving(SourceFile file) {
        return new NewOperation(operation, config, handling, new Source(sender(), file, null, lastReply()));
    }

    public NewOperation moving(Moves.Move move) {
        return new NewOperation(
                operation, config, handling, new Source(sender(), move.file(), move.name(), lastReply()));
    }

    /** For data that can wait where it is: it is refused when there is no room, also under {@code drop-oldest}. */
    public NewOperation displacingNothing() {
        return new NewOperation(operation, config.with(config.quota().refusing()), handling, source);
    }

    public NewOperation after(Body reply) {
        return new NewOperation(operation, config, handling, new Source(sender(), moved(), source.moveName(), reply));
    }

    /** The same for the same file on its way to the same place. */
    String moveName() {
        if (source.moveName() != null) {
            return source.moveName();
        }
        return GivenKey.hash(
                operation.lane(),
                operation
                        .content()
                        .withBody(Body.of(operation.lane().kind() + " "
                                + requireNonNull(moved()).identity())));
    }

    Operation complete(long id, String key, @Nullable Body body, Instant now, Dating dating) {
        Operation draft = operation;
        Undated undated = handling.undated();
        Body stored = undated == null || body == null ? body : dating.date(body, undated, now, id);
        Content content = draft.content().withBody(stored);
        Checksum checksum = draft.checksum().request() < 0 ? Checksum.BROKEN : Checksum.of(key, draft.lane(), content);
        Instant enqueuedAt = draft.enqueuedAt().equals(Instant.EPOCH) ? now : draft.enqueuedAt();
        return new Operation(
                id,
                key,
                draft.lane(),
                new Operation.Payload(content, draft.origin(), checksum, draft.json()),
                new Operation.Terms(draft.role(), enqueuedAt, draft.expiry()),
                draft.standing());
    }
}
