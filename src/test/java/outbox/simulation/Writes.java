package outbox.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.transport.Request;

/**
 * PUTs to a few URLs in one lane. Some fail for hours, so that later ones pass them, and outages come and go. No write
 * may be undone by an older one, and each URL must end with the newest.
 */
final class Writes implements Story.Run {
    private static final List<Trouble> TROUBLES =
            List.of(Trouble.GATEWAY, Trouble.ERROR, Trouble.UNAVAILABLE, Trouble.TIMEOUT, Trouble.CUT, Trouble.QUOTA);

    /** These leave it open whether the server has applied the write. A 500 is trusted to mean that it has not. */
    private static final Set<Trouble> HIDING = Set.of(Trouble.GATEWAY, Trouble.TIMEOUT, Trouble.CUT);

    private final World world;
    private final int urls;
    private final Trouble ofOperations;
    private final Trouble ofOutages;
    private final Device device;

    private final Map<Integer, Duration> failsUntil = new HashMap<>();
    private final Map<String, Integer> newestEnqueued = new HashMap<>();
    private final Map<String, Integer> onServer = new HashMap<>();
    private final Set<String> appliedKeys = new HashSet<>();
    private boolean outage;

    Writes(World world) {
        this.world = world;
        urls = world.between(1, 4);
        ofOperations = world.anyOf(TROUBLES);
        ofOutages = world.anyOf(TROUBLES);
        device = new Device(world, "[defaults]\n", Device.anyCron(world), this::answer);
    }

    @Override
    public void play() {
        for (int number = 0; number < 16; number++) {
            String path = "/" + world.random().nextInt(urls);
            device.enqueue("PUT", path, "", number);
            newestEnqueued.put("http://a.test" + path, number);
            if (world.oneIn(4)) {
                failsUntil.put(number, world.clock().uptime().plusMinutes(world.between(1, 180)));
            }
            outage = world.oneIn(4);
            device.pass(Duration.ofMinutes(world.anyOf(List.of(0, 0, 5, 45))));
        }
        outage = false;
        failsUntil.clear();
        device.pass(Duration.ofHours(4));
        checkEnd();
    }

    private void checkEnd() {
        for (Operation left : device.unfinished()) {
            Reason reason = left.delivery().parkedReason();
            Ledger.check(reason != null, "#" + left.id() + " never arrived");
            boolean isNewest = newestEnqueued.remove(left.content().url(), People.number(left));
            Ledger.check(!isNewest || reason != Reason.SUPERSEDED, "the newest write to a URL was superseded");
        }
        newestEnqueued.forEach((url, number) ->
                Ledger.check(number.equals(onServer.get(url)), url + " did not end with operation " + number));
    }

    private Outcome answer(Request request) {
        int number = Ledger.numberIn(request);
        if (!world.clock().hasReached(failsUntil.getOrDefault(number, Duration.ZERO))) {
            return ofOperations.outcome();
        }
        if (!outage || (HIDING.contains(ofOutages) && world.oneIn(4))) {
            apply(request, number);
        }
        return outage ? ofOutages.outcome() : Trouble.SUCCESS;
    }

    private void apply(Request request, int number) {
        if (appliedKeys.add(request.key())) {
            Integer before = onServer.put(request.content().url(), number);
            Ledger.check(
                    before == null || before < number, "operation " + number + " put old data over new, of " + before);
        }
    }

    @Override
    public String toString() {
        return urls + " URLs, " + ofOperations + " for some, " + ofOutages + " for all, " + device;
    }

    @Override
    public void close() {
        device.close();
    }
}
