package outbox.runner;

import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.late.Age;
import outbox.model.Appearance;
import outbox.model.Batch;
import outbox.model.Checkpoint;
import outbox.model.DeliveryState;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Transition;
import outbox.request.Content;
import outbox.store.tables.Members;
import outbox.store.tables.Transaction;
import outbox.transport.Request;
import outbox.util.Limits;

/** From a lane's next operation to a claim: the last checks, the lease, and the request. */
final class Claimant {
    private final StepContext step;
    private final Transaction transaction;
    private final Operation next;
    private final KindConfig config;
    private final Checkpoint checkpoint;

    private Claimant(StepContext step, Operation next, KindConfig config, Checkpoint checkpoint) {
        this.step = step;
        this.next = next;
        this.config = config;
        this.checkpoint = checkpoint;
        transaction = step.transaction();
    }

    static Claimant forNextOf(LaneState lane, StepContext step) {
        Operation next = step.transaction().operations().requireReady(lane.next());
        KindConfig config = step.config().of(lane.lane().kind());
        boolean inPieces = config.endpoint().upload() != null;
        return new Claimant(
                step, next, config, inPieces ? step.transaction().checkpoints().of(next.id()) : Checkpoint.NONE);
    }

    /**
     * Null if the operation parked instead, or its batch broke up.
     *
     * @param most bounds the size of a new batch
     */
    @Nullable
    Claim claim(long most) {
        if (next.batch() != null) {
            return claimStoredBatch(next.batch());
        }
        KindConfig.Batching batching = mayJoinABatch() ? config.batching() : null;
        Transition.Parking parking = objectionToSingle(batching);
        if (parking != null) {
            return park(parking);
        }
        if (batching == null) {
            return lease(next, List.of(next.id()), isCheckedAsItLeaves() ? guarded() : next.content());
        }
        long mostBytes = Math.min(batching.maxBytes(), transaction.features().roomFor(next));
        BatchContents contents =
                BatchContents.gather(step, next, batching.format(), Math.min(most, batching.size()), mostBytes);
        return lease(transaction.writer().form(next, contents.asNewBatch()), contents.ids(), contents.content());
    }

    private @Nullable Claim claimStoredBatch(Batch batch) {
        BatchContents contents = BatchContents.ofStored(step, next, batch);
        if (damage() != null || contents.ids().size() != batch.size()) {
            breakUp(batch);
            return null;
        }
        Transition.Parking parking = objection();
        if (parking == null && contents.anyExpired()) {
            parking = new Transition.Parking(Reason.EXPIRED, "a member of its batch was not delivered within its ttl");
        }
        return parking != null ? park(parking) : lease(next, contents.ids(), contents.content());
    }

    /** One that has been tried must stay under the key that it had. */
    private boolean mayJoinABatch() {
        DeliveryState delivery = next.delivery();
        boolean tried = delivery.attempts() > 0 || delivery.failures().any() || delivery.unanswered();
        return !tried && !isCheckedAsItLeaves() && next.role() != Role.ABORT;
    }

    /** Reading a very large body through, or an upload before each piece, would hold the store for too long. */
    private boolean isCheckedAsItLeaves() {
        return next.content().bodyOrEmpty().length() > Limits.LINE_BYTES || checkpoint.isCreated();
    }

    private Content guarded() {
        return next.content()
                .withBody(new GuardedBody(
                        next.content().bodyOrEmpty(), next.checksum().body()));
    }

    private @Nullable String damage() {
        String grown = GrownBody.objection(next);
        if (grown != null) {
            return grown;
        }
        return isCheckedAsItLeaves() && next.isHeadIntact() ? null : next.damage();
    }

    private Transition.@Nullable Parking objectionToSingle(KindConfig.@Nullable Batching batching) {
        String damage = damage();
        if (damage != null) {
            return invalid(damage);
        }
        Transition.Parking parking = objection();
        if (parking != null || batching == null) {
            return parking;
        }
        return invalid(BatchContents.misfit(Members.Member.of(next), batching.format()));
    }

    private Transition.@Nullable Parking objection() {
        Transition.Parking ofPolicy = Transition.objection(next, config.retryPolicy(), step.now());
        return ofPolicy != null ? ofPolicy : invalid(transaction.features().objectionTo(next));
    }

    private static Transition.@Nullable Parking invalid(@Nullable String why) {
        return why == null ? null : new Transition.Parking(Reason.INVALID, why);
    }

    private @Nullable Claim park(Transition.Parking parking) {
        transaction.writer().park(next, parking.reason(), parking.why());
        return null;
    }

    /**
     * A batch that has lost a member cannot be sent as it was. Under a new key, what the server may have would repeat.
     */
    private void breakUp(Batch batch) {
        for (Operation member : transaction.editor().rekey(next, step.random())) {
            if (next.delivery().unanswered()) {
                String why = "its batch " + batch.key() + " may have been applied, and is too damaged to send again";
                DeliveryState inDoubt = member.delivery().with(next.delivery().risk());
                transaction.writer().park(member.with(member.state(), inDoubt), Reason.UNCERTAIN, why);
            }
        }
    }

    private Claim lease(Operation unit, List<Long> memberIds, Content content) {
        RetryPolicy policy = config.retryPolicy();
        boolean clockIsBehind = step.now().isBefore(next.enqueuedAt());
        if (clockIsBehind
                && next.expiry().length(policy.ttl()) != null
                && next.expiry().restartedAt() == null) {
            transaction.editor().restartExpiry(next, step.now());
        }
        Operation claimed =
                transaction.writer().claim(unit, step.now(), policy.lease(), config.overwrites(unit.content()));
        DestinationHealth health = transaction.destinations().health(next.destination());
        return new Claim(claimed, memberIds, config, health, request(claimed, content, health));
    }

    private Request request(Operation claimed, Content content, DestinationHealth health) {
        DeliveryState delivery = claimed.delivery();
        Batch batch = claimed.batch();
        Request.Past past = new Request.Past(
                Math.max(delivery.attempts() - 1, delivery.failures().count()),
                delivery.unanswered(),
                delivery.lastError() != null,
                checkpoint,
                appearance(health.appearance()),
                // Of a batch this is the first, and so the oldest.
                Age.ifLate(claimed.enqueuedAt(), step.now()));
        Request.Terms terms = new Request.Terms(
                config.endpoint(),
                content.timeout(config.retryPolicy().timeout()),
                batch != null ? batch.format().gzip() : config.gzip(),
                transaction.features().roomFor(claimed),
                transaction.features().replyBytes(claimed));
        Request.Identity identity = new Request.Identity(claimed.id(), claimed.lane(), claimed.sentKey());
        return new Request(
                identity,
                content,
                past,
                terms,
                List.copyOf(transaction.receipts().replyFiles(claimed)));
    }

    /** The suspicion of a portal ends when the operation that raised it no longer waits. */
    private Appearance appearance(Appearance known) {
        if (known.suspectedBy() == 0) {
            return known;
        }
        State state = transaction
                .operations()
                .find(known.suspectedBy())
                .map(Operation::state)
                .orElse(null);
        return state == State.PENDING || state == State.IN_FLIGHT ? known : known.unsuspected();
    }
}
