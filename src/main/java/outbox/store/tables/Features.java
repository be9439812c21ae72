package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.policy.Eligibility;
import outbox.util.Limits;

/** All the features of one transaction, and how far they have reacted to its events. */
public final class Features {
    private final List<Feature> all;
    private final List<Event> events;
    private int seen;
    private boolean called;

    Features(List<Feature> all, List<Event> events) {
        this.all = all;
        this.events = events;
    }

    /** Lets them react until nothing more happens. It does nothing if they are up to date. */
    public void react() {
        while (!called || seen < events.size()) {
            List<Event> fresh = List.copyOf(events.subList(seen, events.size()));
            seen = events.size();
            called = true;
            for (Feature feature : all) {
                feature.react(fresh);
            }
        }
    }

    public boolean isBehind() {
        for (Feature feature : all) {
            if (feature.isBehind()) {
                return true;
            }
        }
        return false;
    }

    public Eligibility.@Nullable Hold holdOn(LaneState lane) {
        for (Feature feature : all) {
            Eligibility.Hold hold = feature.holdOn(lane);
            if (hold != null) {
                return hold;
            }
        }
        return null;
    }

    public List<LaneState> insteadOf(LaneState held, long lastId) {
        List<LaneState> others = new ArrayList<>();
        for (Feature feature : all) {
            others.addAll(feature.insteadOf(held, lastId));
        }
        return others;
    }

    public @Nullable String objectionTo(Operation next) {
        for (Feature feature : all) {
            String objection = feature.objectionTo(next);
            if (objection != null) {
                return objection;
            }
        }
        return null;
    }

    public long roomFor(Operation next) {
        long room = Long.MAX_VALUE;
        for (Feature feature : all) {
            room = Math.min(room, feature.roomFor(next));
        }
        return room;
    }

    /** How much of the operation's reply is to be held in memory. */
    public int replyBytes(Operation next) {
        for (Feature feature : all) {
            if (feature.wantsWholeReply(next)) {
                return Limits.WHOLE_REPLY_BYTES;
            }
        }
        return Limits.REPLY_BYTES;
    }

    public boolean giveWay() {
        for (Feature feature : all) {
            if (feature.giveWay()) {
                return true;
            }
        }
        return false;
    }

    boolean isShortOfRoom() {
        for (Feature feature : all) {
            if (feature.isShortOfRoom()) {
                return true;
            }
        }
        return false;
    }

    boolean areConsistent() {
        return all.stream().allMatch(Feature::isConsistent);
    }
}
