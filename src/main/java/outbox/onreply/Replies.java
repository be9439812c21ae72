package outbox.onreply;

import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.OnReply;
import outbox.config.StoreConfig;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Expiry;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.policy.Eligibility;
import outbox.request.Content;
import outbox.request.Options;
import outbox.room.Calls;
import outbox.room.CapacityCheck;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Sizes;

/** Stores a call for each delivery of a kind that has {@code on_reply}. */
public final class Replies implements Feature {
    private final Transaction transaction;
    private final Supplier<StoreConfig> config;
    private final Clock clock;
    private final RandomGenerator random;

    public Replies(Transaction transaction, Supplier<StoreConfig> config, Clock clock, RandomGenerator random) {
        this.transaction = transaction;
        this.config = config;
        this.clock = clock;
        this.random = random;
    }

    @Override
    public boolean wantsWholeReply(Operation next) {
        // The kind of the calls has no on_reply, so a call causes no other.
        return config.get().of(next.lane().kind()).features().get(OnReply.class) != null;
    }

    @Override
    public Eligibility.@Nullable Hold holdOn(LaneState lane) {
        String kind = lane.lane().kind();
        if (config.get().of(kind).features().get(OnReply.class) == null) {
            return null;
        }
        return new Backpressure(transaction, config.get(), clock.now()).holdOn(kind);
    }

    @Override
    public @Nullable String objectionTo(Operation next) {
        return next.role() == Role.REPLY ? next.content().options().get(Options.Name.REPLY_LOST) : null;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            if (event instanceof Event.Delivered delivered && wantsWholeReply(delivered.operation())) {
                keep(delivered);
            }
        }
    }

    private void keep(Event.Delivered delivered) {
        Operation subject = delivered.operation();
        ReplyCall call =
                new ReplyCall(delivered, config.get().of(subject.lane().kind()).endpoint());
        String loss = "broke off, cannot be decoded, or is over the limit of " + Sizes.format(Limits.WHOLE_REPLY_BYTES);
        if (!delivered.reply().isPartial()) {
            try {
                add(call.lane(), call.withReply());
                return;
            } catch (Failure refusal) {
                loss = "did not fit in the store";
            }
        }
        String why = "#" + subject.id() + " was delivered, but its reply " + loss + ", so on_reply does not get it";
        try {
            Operation witness = add(call.lane(), call.withoutReply(why));
            transaction.writer().park(witness, Reason.INVALID, why);
        } catch (Failure refusal) {
            transaction
                    .events()
                    .add(new Event.Gap(Event.Gap.OF_REPLY, subject.lane().kind(), why));
        }
    }

    /** Throws a refusal. Only records make room for it, and no pause of the intake applies. */
    private Operation add(Lane lane, Content content) {
        long id = transaction.meta().nextId();
        String key = Keys.generate(id, random);
        Operation operation = new Operation(
                id,
                key,
                lane,
                new Operation.Payload(content, "", Checksum.of(key, lane, content), false),
                new Operation.Terms(Role.REPLY, clock.now(), new Expiry(null, false, null)),
                Operation.Standing.of(null, DeliveryState.NONE));
        CapacityCheck capacity = Calls.capacity(transaction, config.get(), lane.kind());
        capacity.makeRoomFor(operation, KindConfig.Quota.NONE, capacity.victims(), List.of());
        return transaction.writer().add(operation);
    }
}
