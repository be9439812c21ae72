package outbox.simulation;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import outbox.model.Outcome;
import outbox.transport.Request;
import outbox.util.Durations;

/** One path always gets a 500, and the others work. A good operation's delay must stay within a bound. */
final class BadOperations implements Story.Run {
    private enum Shape {
        /** Good and bad ones keep coming. */
        STREAM,
        /** A good one stands behind 30 bad ones. */
        BACKLOG
    }

    private static final String BAD_PATH = "/bad";
    private static final int BACKLOG = 30;
    private static final Duration STREAM_LASTS = Duration.ofHours(5);

    private final World world;
    private final Shape shape;
    private final int lanes;
    private final Duration longestDelay;
    private final Device device;

    /** When each good operation that has yet to arrive was enqueued, the oldest first. */
    private final Map<Integer, Duration> waitingSince = new LinkedHashMap<>();

    private int numbers;

    private BadOperations(World world, Shape shape) {
        this.world = world;
        this.shape = shape;
        lanes = world.anyOf(List.of(1, 1, 2, 3, 8));
        Duration cron = Device.anyCron(world);
        // While a destination backs off as a whole, each run probes only one of its lanes.
        boolean lanesTakeTurns = lanes > 1 && !cron.equals(Device.RESIDENT);
        longestDelay = Duration.ofHours(shape == Shape.BACKLOG || lanesTakeTurns ? 2 : 1);
        device = new Device(world, "[defaults]\n", cron, this::answer);
    }

    static BadOperations inAStream(World world) {
        return new BadOperations(world, Shape.STREAM);
    }

    static BadOperations inABacklog(World world) {
        return new BadOperations(world, Shape.BACKLOG);
    }

    @Override
    public void play() {
        if (shape == Shape.STREAM) {
            stream();
        } else {
            backlog();
        }
        while (!waitingSince.isEmpty()) {
            device.pass(Duration.ofMinutes(10));
            checkDelay();
        }
    }

    private void stream() {
        int percentBad = world.anyOf(List.of(10, 50, 50, 80));
        int longestGap = world.anyOf(List.of(5, 10, 30));
        while (!world.clock().hasReached(STREAM_LASTS)) {
            enqueue(world.random().nextInt(100) >= percentBad);
            device.pass(Duration.ofSeconds(world.between(1, 60 * longestGap)));
            checkDelay();
        }
    }

    private void backlog() {
        if (world.oneIn(2)) {
            enqueue(true);
            device.pass(Duration.ofMinutes(11));
        }
        for (int i = 0; i < BACKLOG; i++) {
            enqueue(false);
        }
        device.pass(Duration.ofMinutes(world.anyOf(List.of(0, 0, 20, 180))));
        enqueue(true);
    }

    private void enqueue(boolean good) {
        int number = numbers++;
        device.enqueue("POST", good ? "/good" : BAD_PATH, "g" + world.random().nextInt(lanes), number);
        if (good) {
            waitingSince.put(number, world.clock().uptime());
        }
    }

    private Outcome answer(Request request) {
        if (request.content().url().endsWith(BAD_PATH)) {
            return Trouble.ERROR.outcome();
        }
        checkDelay();
        waitingSince.remove(Ledger.numberIn(request));
        return Trouble.SUCCESS;
    }

    private void checkDelay() {
        waitingSince.forEach((number, since) -> {
            Duration delay = world.clock().uptime().minus(since);
            Ledger.check(
                    delay.compareTo(longestDelay) < 0,
                    "the good operation " + number + " has waited " + Durations.format(delay));
        });
    }

    @Override
    public String toString() {
        return lanes + " lanes, " + device;
    }

    @Override
    public void close() {
        device.close();
    }
}
