package outbox.store.tables;

import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.policy.Eligibility;

/**
 * Something that attaches to the queue, and that the queue does not know. An instance lasts one transaction. Each
 * method should cost nothing where the feature is not in use.
 */
public interface Feature {
    /** Makes the features of a transaction. */
    @FunctionalInterface
    interface Factory {
        Factory NONE = transaction -> List.of();

        List<Feature> in(Transaction transaction);
    }

    /**
     * Called before each commit, and also earlier in a runner's, with the events since the last call. What it does may
     * raise further events, and it is then called again.
     */
    default void react(List<Event> events) {}

    /** Whether it has left work for a later commit, as it must where one would grow too large. */
    default boolean isBehind() {
        return false;
    }

    /** Why the lane's next operation may not go now; null if the feature has nothing against it. */
    default Eligibility.@Nullable Hold holdOn(LaneState lane) {
        return null;
    }

    /** For a lane that it holds: others of that destination that it would let go, of those up to {@code lastId}. */
    default List<LaneState> insteadOf(LaneState held, long lastId) {
        return List.of();
    }

    /** Why the operation can never be sent, and must park as invalid; null if it can. */
    default @Nullable String objectionTo(Operation next) {
        return null;
    }

    /** The largest body that a request like this one may have now. */
    default long roomFor(Operation next) {
        return Long.MAX_VALUE;
    }

    /** Whether it needs all of the operation's reply, and not only the start. */
    default boolean wantsWholeReply(Operation next) {
        return false;
    }

    /** Whether the transaction is to record no more than it must. */
    default boolean isShortOfRoom() {
        return false;
    }

    /** For a store that needs room: lets go of some of what it keeps only while there is room. Says whether it did. */
    default boolean giveWay() {
        return false;
    }

    /** For an audit: whether its own tables agree with the operations. If not, the store is salvaged. */
    default boolean isConsistent() {
        return true;
    }
}
