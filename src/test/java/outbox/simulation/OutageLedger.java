package outbox.simulation;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import outbox.model.Outcome;

/** What the server saw during an outage, with the promise about order checked at each delivery. */
final class OutageLedger {
    private static final Duration HOLDS_LANE_FOR = Duration.ofMinutes(30);

    /** Nothing may be passed from now on, since what failed was failing for all. */
    boolean exact;

    int requests;

    private final boolean strict;
    private final NavigableMap<Integer, String> waiting = new TreeMap<>();
    private final Map<String, Duration> failingSince = new HashMap<>();
    private final Set<Integer> failed = new HashSet<>();
    private final Set<Integer> refused = new HashSet<>();
    private final Set<Integer> besideOthers = new HashSet<>();

    OutageLedger(boolean strict) {
        this.strict = strict;
    }

    void enqueued(int number, String lane) {
        waiting.put(number, lane);
    }

    void answered(List<Integer> numbers, Outcome outcome, Duration now) {
        requests++;
        int first = numbers.get(0);
        Ledger.check(waiting.keySet().containsAll(numbers), "operation " + first + " was sent after its delivery");
        String lane = waiting.get(first);
        if (outcome.type() != Outcome.Type.DONE) {
            failed.addAll(numbers);
            failingSince.putIfAbsent(lane, now);
            if (outcome.type() == Outcome.Type.REJECTED) {
                refused.addAll(numbers);
            }
            return;
        }
        for (int older : olderThan(first)) {
            boolean heldLongEnough =
                    failed.contains(older) && now.minus(failingSince.get(lane)).compareTo(HOLDS_LANE_FOR) >= 0;
            Ledger.check(
                    !strict && !exact && (refused.contains(older) || heldLongEnough),
                    "operation " + older + " was overtaken by " + first);
        }
        numbers.forEach(waiting::remove);
        besideOthers.addAll(failed);
        if (Collections.disjoint(failed, inLane(lane))) {
            failingSince.remove(lane);
        }
    }

    /** Whether another was accepted after it had failed. */
    boolean failedBesideOthers(int number) {
        return besideOthers.contains(number);
    }

    boolean isBehindAnother(int number) {
        return !olderThan(number).isEmpty();
    }

    int undelivered() {
        return waiting.size();
    }

    private List<Integer> olderThan(int number) {
        return inLane(waiting.get(number)).stream()
                .filter(other -> other < number)
                .toList();
    }

    private List<Integer> inLane(String lane) {
        return waiting.keySet().stream()
                .filter(number -> waiting.get(number).equals(lane))
                .toList();
    }
}
