package outbox.runner;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.DeliveryState;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Transition;
import outbox.request.Content;
import outbox.store.Members;
import outbox.store.Transaction;
import outbox.store.Verification;
import outbox.transport.Request;
import outbox.util.Failure;

/** From a lane's head to a claim: the last checks, and the making of batches. */
final class Claims {
    private Claims() {}

    /**
     * Null if the head parked instead.
     *
     * @param most bounds the size of a new batch
     */
    static @Nullable Claim claim(StepContext turn, Operation head, DestinationHealth trouble, long most) {
        Transaction transaction = turn.transaction;

        KindConfig settings = turn.config.of(head.lane().kind());
        RetryPolicy policy = settings.retryPolicy();
        Batch stored = head.batch();
        KindConfig.Batching batching = stored == null
                        && head.delivery().attempts() == 0
                        && !head.delivery().unanswered()
                ? settings.batching()
                : null;
        List<Members.Member> members = stored == null
                ? new ArrayList<>(List.of(Members.Member.of(head)))
                : transaction.members().of(stored, policy.ttl());

        if (stored != null
                && (members.size() != stored.size() || !members.stream().allMatch(Members.Member::isIntact))) {
            breakUp(turn, head, stored);
            return null;
        }
        DeliveryState objection = objection(head, members, batching, policy, turn.now);
        if (objection != null) {
            turn.park(head, objection);
            return null;
        }
        if (turn.now.isBefore(head.enqueuedAt())
                && head.expiry().length(policy.ttl()) != null
                && head.expiry().restartedAt() == null) {
            transaction.transitions().restartExpiry(head, turn.now);
        }

        Operation claimed;
        if (batching == null) {
            claimed = transaction.transitions().claim(head, turn.now, policy.lease());
        } else {
            fill(turn, head, members, settings, batching, Math.min(most, batching.size()));
            Batch batch = new Batch(Keys.random(turn.random), members.size(), batching.frame());
            claimed = transaction
                    .transitions()
                    .claimAsBatch(head, members.get(members.size() - 1).id(), batch, turn.now, policy.lease());
        }
        List<Long> ids = new ArrayList<>(members.size());
        for (Members.Member member : members) {
            ids.add(member.id());
        }
        return new Claim(claimed, ids, settings, trouble, request(claimed, members, settings, trouble));
    }

    private static @Nullable DeliveryState objection(
            Operation head,
            List<Members.Member> members,
            KindConfig.@Nullable Batching batching,
            RetryPolicy policy,
            Instant now) {
        DeliveryState objection = Transition.objection(head, policy, now);
        if (objection != null) {
            return objection;
        }
        if (head.batch() != null) {
            boolean expired = members.stream().anyMatch(member -> hasExpired(member, now));
            return expired
                    ? head.delivery().parked(Reason.EXPIRED, "a member of its batch was not delivered within its ttl")
                    : null;
        }
        String fault = fault(members.get(0), batching);
        return fault == null ? null : head.delivery().parked(Reason.INVALID, fault);
    }

    /** An operation that is not fit to go ends the batch, and is dealt with when it is the head. */
    private static void fill(
            StepContext turn,
            Operation head,
            List<Members.Member> members,
            KindConfig settings,
            KindConfig.Batching batching,
            long size) {
        long[] bytes = {members.get(0).body().length()};
        turn.transaction.members().offerAfter(head, settings.retryPolicy().ttl(), settings.strict(), member -> {
            bytes[0] += member.body().length();
            return members.size() < size
                    && batching.frame().size(members.size() + 1, bytes[0]) <= batching.maxBytes()
                    && !hasExpired(member, turn.now)
                    && fault(member, batching) == null
                    && members.add(member)
                    && members.size() < size;
        });
    }

    /** A body stored before its kind was batched was never checked against the format. */
    private static @Nullable String fault(Members.Member member, KindConfig.@Nullable Batching batching) {
        if (!member.isIntact()) {
            return Verification.BAD_CHECKSUM;
        }
        try {
            if (batching != null && (batching.frame().format() == BatchFormat.Format.LINES || !member.json())) {
                batching.frame().check(member.body());
            }
            return null;
        } catch (Failure e) {
            return "it cannot go into its kind's batches: " + e.sentence();
        }
    }

    private static boolean hasExpired(Members.Member member, Instant now) {
        return member.expiresAt() != null && now.isAfter(member.expiresAt());
    }

    /**
     * A batch that has lost a member cannot be sent as it was. Under a new key, what the server may have would repeat.
     */
    private static void breakUp(StepContext turn, Operation head, Batch batch) {
        boolean unanswered = head.delivery().unanswered();
        for (Operation member : turn.transaction.repairs().rekey(head, turn.random)) {
            if (unanswered && member.state() == State.PENDING) {
                turn.park(
                        member,
                        member.delivery()
                                .parked(
                                        Reason.UNCERTAIN,
                                        "its batch " + batch.key()
                                                + " may have been applied, and is too damaged to send again"));
            }
        }
    }

    private static Request request(
            Operation claimed, List<Members.Member> members, KindConfig settings, DestinationHealth trouble) {
        Content content = claimed.content();
        Batch batch = claimed.batch();
        if (batch != null) {
            List<Body> bodies = new ArrayList<>(members.size());
            for (Members.Member member : members) {
                bodies.add(member.body());
            }
            content = new Content(
                    content.method(),
                    content.url(),
                    batch.frame().describe(content.headers()),
                    batch.frame().wrap(bodies));
        }
        return new Request(
                claimed.id(),
                claimed.lane(),
                claimed.sentKey(),
                content,
                claimed.delivery().attempts(),
                batch != null ? batch.frame().gzip() : settings.gzip(),
                claimed.delivery().unanswered(),
                trouble.portal(),
                settings.retryPolicy().timeout(),
                settings.endpoint());
    }
}
