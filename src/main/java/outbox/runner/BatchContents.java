package outbox.runner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.tables.Members;
import outbox.util.Failure;

/** The members of one batch, gathered from the store and spliced into one body. */
final class BatchContents {
    /** Of each batch, so that many large ones can be in flight on a small machine. */
    private static final int HELD_BYTES = 128 << 10;

    private final StepContext step;
    private final Operation head;
    private final BatchFormat format;
    private final @Nullable Duration kindTtl;
    private final List<Long> ids = new ArrayList<>();
    private final List<Body> parts = new ArrayList<>();
    private long bytes;
    private boolean anyExpired;

    private BatchContents(StepContext step, Operation head, BatchFormat format) {
        this.step = step;
        this.head = head;
        this.format = format;
        kindTtl = step.config().of(head.lane().kind()).retryPolicy().ttl();
    }

    /** Of the stored batch that {@code head} is in, up to its first damaged member. */
    static BatchContents ofStored(StepContext step, Operation head, Batch batch) {
        BatchContents contents = new BatchContents(step, head, batch.format());
        step.transaction()
                .members()
                .offerBatch(head, contents.kindTtl, member -> member.isIntact() && contents.add(member));
        return contents;
    }

    /** Of a new batch. An operation that is not fit to go ends it, and is dealt with once it is the lane's next. */
    static BatchContents gather(
            StepContext step, Operation head, BatchFormat format, long mostMembers, long mostBytes) {
        BatchContents contents = new BatchContents(step, head, format);
        contents.add(Members.Member.of(head));
        if (mostMembers > 1) {
            boolean strict = step.config().of(head.lane().kind()).strict();
            step.transaction()
                    .members()
                    .offerAfter(
                            head,
                            contents.kindTtl,
                            strict,
                            member -> contents.takes(member, mostBytes)
                                    && contents.add(member)
                                    && contents.ids.size() < mostMembers);
        }
        return contents;
    }

    /** A body stored before its kind was batched was never checked against the format. Null if it suits that. */
    static @Nullable String misfit(Members.Member member, BatchFormat format) {
        try {
            if (format.shape() == BatchFormat.Shape.LINES || !member.json()) {
                format.check(member.body());
            }
            return null;
        } catch (Failure e) {
            return "it cannot go into its kind's batches: " + e.sentence();
        }
    }

    List<Long> ids() {
        return ids;
    }

    boolean anyExpired() {
        return anyExpired;
    }

    Batch asNewBatch() {
        return new Batch(head.id(), ids.get(ids.size() - 1), Keys.random(step.random()), ids.size(), format);
    }

    /** The one request that carries them all. */
    Content content() {
        Content first = head.content();
        return first.at(first.url(), format.describe(first.headers())).withBody(format.wrap(parts));
    }

    private boolean takes(Members.Member member, long mostBytes) {
        return format.size(ids.size() + 1, bytes + member.body().length()) <= mostBytes
                && !hasExpired(member)
                && member.isIntact()
                && misfit(member, format) == null;
    }

    private boolean add(Members.Member member) {
        Body body = member.body();
        bytes += body.length();
        anyExpired |= hasExpired(member);
        boolean held = bytes <= HELD_BYTES || body.length() > BodyFiles.INLINE_BYTES;
        Body part = held ? body : new StoredBody(step.store(), member.id(), body.length(), member.checksum());
        Body ending = format.ending(body);
        parts.add(ending.length() == 0 ? part : Body.join(List.of(part, ending)));
        return ids.add(member.id());
    }

    private boolean hasExpired(Members.Member member) {
        return member.expiresAt() != null && step.now().isAfter(member.expiresAt());
    }
}
