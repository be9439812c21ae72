package outbox.simulation;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.transport.Request;
import outbox.util.Durations;

/**
 * A server accepts so many requests a day, and gives the rest a 403. The backlog takes several days, over several
 * lanes. Nothing may park, and no day's quota may go unused.
 */
final class Quota implements Story.Run {
    private final World world;
    private final int quota;
    private final int lanes;

    /** Where runs are frequent, a short day shows the same in far fewer requests. */
    private final Duration day;

    private final Device device;
    private final Set<Integer> accepted = new HashSet<>();
    private int usedToday;
    private int numbers;

    Quota(World world) {
        this.world = world;
        quota = world.between(1, 20);
        lanes = world.anyOf(List.of(1, 2, 3, 3, 8, 30));
        boolean seldom = world.oneIn(2);
        day = Duration.ofHours(seldom ? 24 : 2);
        Duration cron = seldom ? Duration.ofHours(world.between(1, 4)) : Device.anyCron(world);
        device = new Device(world, "[defaults]\n", cron, this::answer);
    }

    @Override
    public void play() {
        // With fewer than three waiting, a refusal at an address that has yet to work is taken for a typo.
        enqueue(3 + quota * world.between(2, 4));
        for (int days = 0; accepted.size() < numbers; days++) {
            usedToday = 0;
            int due = Math.min(quota, numbers - accepted.size());
            device.pass(day.dividedBy(2));
            if (days < 3) {
                enqueue(world.between(0, quota));
            }
            device.pass(day.dividedBy(2));
            for (Operation operation : device.unfinished()) {
                Ledger.check(
                        operation.state() != State.PARKED, "a quota parked #" + operation.id() + " on day " + days);
            }
            Ledger.check(usedToday >= due, "day " + days + " delivered " + usedToday + " of " + due);
        }
    }

    private void enqueue(int count) {
        for (int i = 0; i < count; i++) {
            device.enqueue("POST", "/in", "g" + world.random().nextInt(lanes), numbers++);
        }
    }

    private Outcome answer(Request request) {
        if (usedToday == quota) {
            return Trouble.QUOTA.outcome();
        }
        usedToday++;
        int number = Ledger.numberIn(request);
        Ledger.check(accepted.add(number), "operation " + number + " was sent after its delivery");
        return Trouble.SUCCESS;
    }

    @Override
    public String toString() {
        return quota + " in " + Durations.format(day) + ", " + lanes + " lanes, " + device;
    }

    @Override
    public void close() {
        device.close();
    }
}
