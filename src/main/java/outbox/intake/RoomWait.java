package outbox.intake;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.room.CapacityCheck;
import outbox.store.Store;
import outbox.util.Durations;
import outbox.util.Failure;

/** Lets a feeder wait for a runner to make room, where a refusal would lose what a pipe holds. */
public final class RoomWait implements GroupCommit.Patience {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final Store store;
    private final StoreConfig config;
    private final Consumer<String> say;
    private boolean said;
    private @Nullable Operation waiting;
    private Duration pause = FIRST_PAUSE;

    public RoomWait(Store store, StoreConfig config, Consumer<String> say) {
        this.store = store;
        this.config = config;
        this.say = say;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean waitsOut(Operation refused, Failure refusal) {
        if (refusal.type() != Failure.Type.FULL
                || !CapacityCheck.fitsOnceDrained(refused, config)
                || !store.hasRunner()
                || !deliveriesWouldHelp(refused)) {
            return false;
        }
        if (!said) {
            said = true;
            say.accept("the kind " + refused.lane().kind()
                    + " has no room for more lines; waiting while the runner delivers");
        }
        pause = refused == waiting ? Durations.shorter(pause.multipliedBy(2), LONGEST_PAUSE) : FIRST_PAUSE;
        waiting = refused;
        LockSupport.parkNanos(pause.toNanos());
        return true;
    }

    /** A kind that holds only parked operations needs a person, and not a runner. */
    private boolean deliveriesWouldHelp(Operation refused) {
        return store.read(transaction -> {
            KindCounts own = transaction.kinds().counts(refused.lane().kind());
            return own.waiting() > 0
                    || (own.parked() == 0 && transaction.kinds().waiting(Set.of()) > 0);
        });
    }
}
