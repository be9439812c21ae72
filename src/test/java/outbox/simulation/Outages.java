package outbox.simulation;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import outbox.config.RetryPolicy;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.runner.Plan;
import outbox.transport.Request;

/** One destination falls ill and gets well, with default settings and nobody there. */
final class Outages implements Story.Run {
    enum Scope {
        EVERYTHING,
        FLAPPING,
        ONE_PATH,
        POISON
    }

    private static final int RECOVERY_HOURS = 10;

    private final World world;
    private final Random random;
    private final SimulatedClock clock;
    private final Scope scope;
    private final Trouble trouble;
    private final int lanes;
    private final boolean strict;
    private final boolean batched;
    private final Device device;
    private final OutageLedger ledger;
    private final Set<Integer> afflicted = new HashSet<>();
    private boolean ill;
    private int numbers;

    Outages(World world) {
        this.world = world;
        random = world.random();
        clock = world.clock();
        scope = world.anyOf(List.of(Scope.values()));
        trouble = world.anyOf(
                switch (scope) {
                    case POISON -> Trouble.POISONS;
                    case ONE_PATH -> Trouble.PARTIAL;
                    case EVERYTHING, FLAPPING -> Trouble.OUTAGES;
                });
        lanes = world.anyOf(List.of(1, 1, 2, 3, 8, 30));
        strict = world.oneIn(6);
        batched = scope != Scope.ONE_PATH && scope != Scope.POISON && world.oneIn(4);
        ledger = new OutageLedger(strict);
        String toml = "[defaults]\n"
                + (strict ? "order = 'strict'\n" : "")
                + (batched ? "batch = { size = 3, threshold = 1, interval = '1s' }\n" : "");
        device = new Device(world, toml, Device.anyCron(world), this::answer);
    }

    @Override
    public String toString() {
        return scope + " " + trouble + ", " + lanes + " lanes" + (strict ? ", strict" : "")
                + (batched ? ", batched" : "") + ", " + device;
    }

    @Override
    public void close() {
        device.close();
    }

    @Override
    public void play() {
        if (random.nextBoolean()) {
            enqueue(1 + random.nextInt(4));
            device.pass(Duration.ofMinutes(11));
        }
        Duration began = clock.uptime();
        int before = ledger.requests;
        ill = true;
        enqueue(4 + random.nextInt(40));
        if (scope == Scope.EVERYTHING) {
            device.runOnce();
            Ledger.check(
                    ledger.requests - before <= 10 + Math.min(lanes, Plan.PARALLEL),
                    "the first run made " + (ledger.requests - before) + " requests");
        }
        for (int spells = 1 + random.nextInt(6); spells > 0; spells--) {
            device.pass(Duration.ofSeconds(1 + random.nextInt(world.anyOf(List.of(30, 1200, 7200)))));
            enqueue(random.nextInt(4));
            if (scope == Scope.FLAPPING) {
                ill = !ill;
            }
        }
        if (scope == Scope.EVERYTHING) {
            checkOutage(ledger.requests - before, clock.uptime().minus(began));
        }
        ill = scope == Scope.POISON;
        recover();
    }

    private void checkOutage(int requests, Duration length) {
        device.awaitReplies();
        for (Operation operation : device.unfinished()) {
            Ledger.check(
                    operation.state() == State.PENDING && operation.delivery().attempts() == 0,
                    "an outage was held against #" + operation.id());
        }
        // Nine doublings reach the longest backoff, of which the jitter may take half.
        long backoffs = 10 + length.dividedBy(RetryPolicy.DEFAULT.maxBackoff().dividedBy(2));
        Ledger.check(requests <= numbers + 5 * backoffs, "an outage of " + length + " cost " + requests + " requests");
        // A lane rests after a timeout, and an outage may end between two tries of a round.
        ledger.exact = trouble != Trouble.TIMEOUT;
    }

    private void recover() {
        int mostHours = RECOVERY_HOURS * (1 + (ill && !strict ? afflicted.size() : 0));
        for (int hours = 0; hours < mostHours && isBusy(); hours++) {
            device.pass(Duration.ofHours(1));
        }
        for (Operation operation : device.unfinished()) {
            int number = People.number(operation);
            boolean parked = operation.state() == State.PARKED;
            boolean poisoned = scope == Scope.POISON && afflicted.contains(number);
            boolean likeATypo =
                    scope == Scope.ONE_PATH && trouble.outcome().is(Outcome.Mark.REFUSED) && afflicted.contains(number);
            boolean ownFault = parked && scope != Scope.EVERYTHING && (likeATypo || ledger.failedBesideOthers(number));
            boolean behind = strict && !parked && ledger.isBehindAnother(number);
            Ledger.check(
                    poisoned || ownFault || behind,
                    "#" + operation.id() + " never arrived, and is " + operation.state());
        }
        Ledger.check(ledger.undelivered() == device.unfinished().size(), "an operation was lost");
    }

    /** Whether anything that the server would accept still waits. */
    private boolean isBusy() {
        return device.unfinished().stream()
                .anyMatch(operation ->
                        operation.state() != State.PARKED && !(ill && afflicted.contains(People.number(operation))));
    }

    private void enqueue(int count) {
        for (int i = 0; i < count; i++) {
            int number = numbers++;
            boolean odd = ill && random.nextInt(scope == Scope.POISON ? 10 : 3) == 0;
            if (scope == Scope.EVERYTHING || scope == Scope.FLAPPING || odd) {
                afflicted.add(number);
            }
            String group = "g" + random.nextInt(lanes);
            device.enqueue("POST", odd && scope == Scope.ONE_PATH ? "/odd" : "/in", group, number);
            ledger.enqueued(number, group);
        }
    }

    private Outcome answer(Request request) {
        List<Integer> sent = Ledger.numbersIn(request.content().bodyOrEmpty());
        boolean fails = ill && !Collections.disjoint(sent, afflicted);
        Outcome outcome = fails ? trouble.outcome() : Trouble.SUCCESS;
        ledger.answered(sent, outcome, clock.uptime());
        return outcome;
    }
}
