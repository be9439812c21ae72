package outbox.policy;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.LongFunction;
import outbox.config.KindConfig;
import outbox.model.DeliveryState;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;

/** One lane and its destination, run by the pure rules alone: no store and no server. Its operations count from 1. */
final class PaperLane implements Attempted.Backlog, LaneOrder.Queue {
    private final NavigableMap<Long, DeliveryState> waiting = new TreeMap<>();
    private LaneState lane = LaneState.empty(new Lane("api", ""));
    private DestinationHealth health = DestinationHealth.NONE;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private long lastId;

    KindConfig config = KindConfig.DEFAULT;
    boolean addressWorked;
    boolean sameUrl;
    boolean hasUntriedLane;

    PaperLane(int operations) {
        add(operations);
    }

    void add(int operations) {
        for (int i = 0; i < operations; i++) {
            waiting.put(++lastId, DeliveryState.NONE);
            lane = lane.trouble() == null
                    ? LaneOrder.afterChange(lane, this)
                    : LaneOrder.afterArrival(lane, lastId, now, this);
        }
    }

    /**
     * Lets the minutes pass, and then tries what is due until the lane has to wait. Each try is an id, with a + if it
     * was delivered and a ! if it parked.
     */
    String run(int minutes, LongFunction<Outcome> server) {
        now = now.plus(Duration.ofMinutes(minutes));
        StringJoiner tries = new StringJoiner(" ");
        for (int steps = 0; isDue(); steps++) {
            assertThat(steps).as("a run that never ends").isLessThan(100);
            LaneTrouble correction = LaneOrder.correction(lane, config, health, now);
            if (correction != null) {
                lane = LaneOrder.afterChange(lane.with(correction), this);
            } else {
                tries.add(attempt(lane.next(), server.apply(lane.next())));
            }
        }
        return tries.toString();
    }

    int attemptsOf(long id) {
        return waiting.get(id).attempts();
    }

    Duration backoff() {
        return lane.backoff().length();
    }

    private boolean isDue() {
        return !lane.isEmpty() && !lane.dueAt().isAfter(now) && !health.dueAt().isAfter(now);
    }

    private String attempt(long id, Outcome outcome) {
        Operation claimed = Attempts.operation(id, "", waiting.get(id).claimed(now));
        Attempted.Context context = new Attempted.Context(lane.trouble(), health, health, false, this);
        Attempted attempt = new Attempted(claimed, outcome, config, context, now, 1);
        Verdict verdict = Verdict.of(attempt);
        Transition transition = Transition.after(attempt, verdict);
        Route route = Route.after(attempt, verdict, transition);
        health = DestinationHealth.after(attempt, verdict, route);
        waiting.put(id, transition.delivery());
        if (transition.state() != State.PENDING) {
            waiting.remove(id);
        }
        lane = LaneOrder.afterAttempt(lane, route, transition.hold(), this);
        return id + Map.of(State.DELIVERED, "+", State.PARKED, "!").getOrDefault(transition.state(), "");
    }

    @Override
    public LaneOrder.Waiting head() {
        return from(0);
    }

    @Override
    public LaneOrder.Waiting from(long id) {
        Long first = waiting.ceilingKey(id);
        return first == null ? null : new LaneOrder.Waiting(first, "", false, false);
    }

    @Override
    public long firstFrom(long id) {
        return requireNonNullElse(waiting.ceilingKey(id), 0L);
    }

    @Override
    public long waiting() {
        return waiting.size();
    }

    @Override
    public boolean addressWorked() {
        return addressWorked;
    }

    @Override
    public boolean overwritesOlder(long id) {
        return sameUrl;
    }

    @Override
    public boolean hasUntriedLane() {
        return hasUntriedLane;
    }
}
