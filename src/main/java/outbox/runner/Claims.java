package outbox.runner;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.budget.Allowance;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Appearance;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Checkpoint;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Transition;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.tables.Members;
import outbox.store.tables.Transaction;
import outbox.store.tables.Writer;
import outbox.transport.Request;
import outbox.util.Failure;
import outbox.util.Limits;

/** From a lane's next operation to a claim: the last checks, and the making of batches. */
final class Claims {
    /** Of each batch, so that many large ones can be in flight on a small machine. */
    private static final int HELD_BYTES = 128 << 10;

    private final Transaction transaction;
    private final StepContext step;
    private final Operation head;
    private final KindConfig config;
    private final RetryPolicy policy;
    private final List<Members.Member> members = new ArrayList<>();
    private final List<Body> parts = new ArrayList<>();
    private final Allowance allowance;
    private final Checkpoint checkpoint;

    /** Null if its body is checked before it is claimed. */
    private final @Nullable GuardedBody guarded;

    private long bytes;

    /** Null unless a new batch is to be made. One that has been tried must stay under the key that it had. */
    private final KindConfig.@Nullable Batching batching;

    Claims(StepContext step, long headId) {
        this.step = step;
        transaction = step.transaction();
        head = transaction.operations().require(headId, State.PENDING);
        config = step.config().of(head.lane().kind());
        policy = config.retryPolicy();
        boolean fresh = head.batch() == null
                && head.delivery().attempts() + head.delivery().failures().count() == 0
                && !head.delivery().unanswered();
        allowance = new Allowance(transaction, step.config(), head.lane().kind(), step.now());
        checkpoint = config.endpoint().upload() == null
                ? Checkpoint.NONE
                : transaction.checkpoints().of(headId);
        Body body = head.content().bodyOrEmpty();
        guarded = body.length() > Limits.LINE_BYTES || !checkpoint.state().isEmpty()
                ? new GuardedBody(body, head.checksum().body())
                : null;
        batching = fresh && guarded == null && !head.isAbort() ? config.batching() : null;
        if (head.batch() == null) {
            take(Members.Member.of(head));
        } else {
            transaction.members().offerBatch(head, policy.ttl(), member -> member.isIntact() && take(member));
        }
    }

    /**
     * Null if the lane must be looked at again: its head parked or was measured, or its batch broke up.
     *
     * @param most bounds the size of a new batch
     */
    @Nullable
    Claim claim(long most) {
        Writer writer = transaction.writer();
        Batch stored = head.batch();
        String damage = damage();
        if (stored != null && (damage != null || members.size() != stored.size())) {
            breakUp(stored);
            return null;
        }
        if (damage == null && allowance.measure(head)) {
            return null;
        }
        Transition.Parking parking = damage != null ? new Transition.Parking(Reason.INVALID, damage) : objection();
        if (parking != null) {
            writer.park(head, parking.reason(), parking.why());
            return null;
        }
        if (step.now().isBefore(head.enqueuedAt())
                && head.expiry().length(policy.ttl()) != null
                && head.expiry().restartedAt() == null) {
            writer.restartExpiry(head, step.now());
        }
        Operation unit = batching == null ? head : writer.form(head, fill(batching, Math.min(most, batching.size())));
        long reserved = allowance.isLimited() ? allowance.cost(unit) : 0;
        allowance.charge(reserved);
        Operation claimed = writer.claim(unit, step.now(), policy.lease(), config.overwrites(unit.content()));
        DestinationHealth health = transaction.destinations().health(head.destination());
        return new Claim(
                claimed,
                members.stream().map(Members.Member::id).toList(),
                config,
                health,
                request(claimed, health),
                reserved);
    }

    private @Nullable String damage() {
        String grown = GrownBody.objection(head);
        if (grown != null) {
            return grown;
        }
        return guarded != null && head.isHeadIntact() ? null : head.damage();
    }

    private Transition.@Nullable Parking objection() {
        Transition.Parking parking = Transition.objection(head, policy, step.now());

        if (parking == null && members.stream().anyMatch(this::hasExpired)) {
            return new Transition.Parking(Reason.EXPIRED, "a member of its batch was not delivered within its ttl");
        }
        String misfit = parking == null ? misfit(members.get(0)) : null;
        if (misfit == null && parking == null && allowance.isLimited()) {
            long cost = allowance.cost(head);
            misfit = allowance
                    .exceededBy(cost)
                    .map(account -> "one attempt takes " + cost + " bytes with its headers, which is more than all of "
                            + account.describe())
                    .orElse(null);
        }
        return misfit == null ? parking : new Transition.Parking(Reason.INVALID, misfit);
    }

    /** An operation that is not fit to go ends the batch, and is dealt with when it is the head. */
    private Batch fill(KindConfig.Batching limits, long size) {
        long maxBytes = Math.min(limits.maxBytes(), allowance.room(head.content()));

        transaction.members().offerAfter(head, policy.ttl(), config.strict(), member -> {
            return members.size() < size
                    && limits.format()
                                    .size(
                                            members.size() + 1,
                                            bytes + member.body().length())
                            <= maxBytes
                    && !hasExpired(member)
                    && member.isIntact()
                    && misfit(member) == null
                    && take(member)
                    && members.size() < size;
        });
        long lastId = members.get(members.size() - 1).id();
        return new Batch(head.id(), lastId, Keys.random(step.random()), members.size(), limits.format());
    }

    private boolean take(Members.Member member) {
        Body body = member.body();
        bytes += body.length();
        boolean held = bytes <= HELD_BYTES || body.length() > BodyFiles.INLINE_BYTES;
        Body kept = held ? body : new StoredBody(step.store(), member.id(), body.length(), member.checksum());
        Batch stored = head.batch();
        BatchFormat format = stored != null ? stored.format() : batching != null ? batching.format() : null;
        Body ending = format == null ? Body.EMPTY : format.ending(body);
        parts.add(ending.length() == 0 ? kept : Body.join(List.of(kept, ending)));
        return members.add(new Members.Member(member.id(), kept, member.checksum(), member.json(), member.expiresAt()));
    }

    /** A body stored before its kind was batched was never checked against the format. */
    private @Nullable String misfit(Members.Member member) {
        try {
            if (batching != null && (batching.format().shape() == BatchFormat.Shape.LINES || !member.json())) {
                batching.format().check(member.body());
            }
            return null;
        } catch (Failure e) {
            return "it cannot go into its kind's batches: " + e.sentence();
        }
    }

    private boolean hasExpired(Members.Member member) {
        return member.expiresAt() != null && step.now().isAfter(member.expiresAt());
    }

    /**
     * A batch that has lost a member cannot be sent as it was. Under a new key, what the server may have would repeat.
     */
    private void breakUp(Batch batch) {
        for (Operation member : transaction.writer().rekey(head, step.random())) {
            if (head.delivery().unanswered()) {
                String why = "its batch " + batch.key() + " may have been applied, and is too damaged to send again";
                transaction.writer().park(member, Reason.UNCERTAIN, why);
            }
        }
    }

    private Request request(Operation claimed, DestinationHealth health) {
        Content content =
                guarded == null ? claimed.content() : claimed.content().withBody(guarded);
        Batch batch = claimed.batch();
        if (batch != null) {
            Body whole = batch.format().wrap(parts);
            content = content.at(content.url(), batch.format().describe(content.headers()))
                    .withBody(whole);
        }
        return new Request(
                claimed.id(),
                claimed.lane(),
                claimed.sentKey(),
                content,
                Math.max(
                        claimed.delivery().attempts(),
                        claimed.delivery().failures().count() + 1),
                batch != null ? batch.format().gzip() : config.gzip(),
                claimed.delivery().unanswered(),
                appearance(health),
                claimed.content().timeout(policy.timeout()),
                config.endpoint(),
                transaction.receipts().replyFiles(claimed),
                checkpoint,
                claimed.delivery().lastError() != null,
                allowance.room(content));
    }

    private Appearance appearance(DestinationHealth health) {
        Appearance known = health.appearance();
        boolean stillWaits = known.suspectedBy() != 0
                && transaction
                        .operations()
                        .find(known.suspectedBy())
                        .filter(operation -> operation.state() == State.PENDING || operation.state() == State.IN_FLIGHT)
                        .isPresent();
        return stillWaits ? known : known.unsuspected();
    }
}
