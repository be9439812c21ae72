package outbox.cli.command;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.admin.Controls;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.RunReport;
import outbox.cli.session.Exit;
import outbox.cli.session.LiveConfig;
import outbox.cli.session.Session;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.intake.socket.SocketPlace;
import outbox.runner.Plan;
import outbox.store.Store;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Numbers;

final class RunCommand implements Command {
    private static final Flag NOW =
            Flag.plain("--now", "Lift the backoffs stored so far: the network is back. Wakes a resident runner.");
    private static final Flag DRAIN =
            Flag.plain("--drain", "Wait through backoffs and leases, until only work that needs a person is left.");
    private static final Flag WATCH = Flag.plain("--watch", "Stay, and send new work as it comes.");
    private static final Flag LISTEN =
            Flag.plain("--listen", "With --watch: take operations over HTTP on outbox.sock in the store.");
    private static final Flag SOCKET =
            Flag.valued("--socket", "FILE", "With --watch: take them on a socket at this path.");
    private static final Flag SOCKET_GROUP = Flag.valued(
            "--socket-group", "GROUP", "With --socket: let this Unix group add operations, and nothing else.");
    private static final Flag LIMIT = Flag.valued("--limit", "N", "Stop after trying this many operations.");
    private static final Flag MAX_TIME =
            Flag.valued("--max-time", "DURATION", "Start nothing after this long; requests in flight get 5s more.");
    private static final Flag PARALLEL = Flag.valued("--parallel", "N", "Lanes at once (8).");
    private static final Flag QUIET =
            Flag.plain("-q --quiet", "Print only errors, and once what nobody has been shown. It suits cron.");
    private static final Flag TIMEOUT =
            Flag.valued("--timeout", "DURATION", "For connecting, for a stalled upload and for the reply (30s).");
    private static final Flag LEASE =
            Flag.valued("--lease", "DURATION", "How long a dead runner's claim is left alone (twice the timeout).");
    private static final Flag BACKOFF =
            Flag.valued("--backoff", "DURATION", "The first wait after a failure; it doubles each time (1s).");
    private static final Flag MAX_BACKOFF = Flag.valued("--max-backoff", "DURATION", "The longest such wait (5m).");
    private static final Flag MAX_ATTEMPTS =
            Flag.valued("--max-attempts", "N", "Park an operation after this many failures, even during an outage.");
    private static final Flag COUNT_OFFLINE =
            Flag.plain("--count-offline", "Let an unreachable server spend attempts too.");

    private static final int MOST_PARALLEL = 256;

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Deliver what is due.",
                List.of("outbox run", "outbox run --now --drain", "outbox run --watch --listen"),
                "It tries each due operation once, and exits: 0 if nothing is left waiting, 1 if it parked"
                        + " something, 75 if work still waits or another runner has the store. The"
                        + " options from --timeout on override outbox.toml.",
                List.of(
                        NOW,
                        DRAIN,
                        WATCH,
                        LISTEN,
                        SOCKET,
                        SOCKET_GROUP,
                        Flag.KIND,
                        LIMIT,
                        MAX_TIME,
                        PARALLEL,
                        QUIET,
                        Flag.JSON,
                        TIMEOUT,
                        LEASE,
                        BACKOFF,
                        MAX_BACKOFF,
                        MAX_ATTEMPTS,
                        COUNT_OFFLINE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Plan plan = plan(arguments);
        boolean resident = plan.isResident();
        List<SocketPlace> places = places(arguments, session);
        RunReport report = new RunReport(session, plan, arguments.has(QUIET), arguments.has(Flag.JSON));
        LiveConfig config = new LiveConfig(session.configs, overrides(arguments), report::log);
        report.tellOf(config.first());
        if (!config.first().maySend()) {
            return Exit.CONFIG;
        }
        checkLease(arguments, config.last());
        KindNames.noteUnknown(session, plan.kinds());
        Store store = session.store;
        Run run = new Run(session, plan, config, report);
        if (!store.exists() && !run.makesStore()) {
            if (!arguments.has(QUIET)) {
                session.noteIfNoStore();
            }
            return report.finish(config.last());
        }
        if (!store.exists()) {
            store.create();
        }

        try (Store.RunnerLock stays = resident ? store.becomeResident() : null;
                Store.RunnerLock lock = resident && stays == null ? null : awaitTurn(session, plan, report)) {
            if (arguments.has(NOW)) {
                for (String kind : Selectors.kindsOrAll(arguments)) {
                    Controls.liftBackoffs(store, kind, lock == null);
                }
            }
            if (lock == null) {
                return report.yieldToOther(arguments.has(NOW));
            }
            store.auditIfDue();
            report.declareShown();
            run.work(places);
            // Under the lock, so that no two runs tell the same news.
            report.tellNews();
        }
        return report.finish(config.last());
    }

    /**
     * Null if the store is left to another runner. A resident runner is meant to stay, so it outwaits any. Others wait
     * only for a call, which would not do their work.
     */
    private static Store.@Nullable RunnerLock awaitTurn(Session session, Plan plan, RunReport report) {
        Clock clock = session.host.clock();
        Duration began = clock.uptime();
        for (int tries = 0; ; tries++) {
            boolean isLate = plan.maxTime() != null && clock.hasReached(began.plus(plan.maxTime()));
            boolean waits = plan.isResident() || (session.store.isRunByCall() && !isLate);
            Store.RunnerLock lock = session.store.becomeRunner();
            if (lock != null || !waits) {
                return lock;
            }
            if (tries == 0 && plan.isResident()) {
                report.log("waiting for another runner to finish");
            }
            LockSupport.parkNanos(20_000_000);
        }
    }

    private static List<SocketPlace> places(Arguments arguments, Session session) {
        arguments.require(LISTEN, WATCH);
        arguments.require(SOCKET, WATCH);
        arguments.require(SOCKET_GROUP, SOCKET);
        List<SocketPlace> places =
                new ArrayList<>(arguments.has(LISTEN) ? List.of(SocketPlace.in(session.store.folder())) : List.of());
        String path = arguments.text(SOCKET);
        if (path != null) {
            places.add(new SocketPlace(
                    session.host.directory().resolve(path), arguments.value(SOCKET_GROUP, SocketPlace::group)));
        }
        return places;
    }

    private static Plan plan(Arguments arguments) {
        arguments.exclude(WATCH, DRAIN);

        int parallel = arguments.value(PARALLEL, Numbers::positive, Plan.PARALLEL);
        if (parallel > MOST_PARALLEL) {
            throw Failure.usage("--parallel takes at most " + MOST_PARALLEL);
        }
        long limit = arguments.value(LIMIT, text -> (long) Numbers.positive(text), Long.MAX_VALUE);
        Duration maxTime = arguments.value(MAX_TIME, Durations::parsePositive);
        return new Plan(mode(arguments), arguments.texts(Flag.KIND), null, limit, parallel, maxTime);
    }

    private static Plan.Mode mode(Arguments arguments) {
        if (arguments.has(WATCH)) {
            return Plan.Mode.WATCH;
        }
        return arguments.has(DRAIN) ? Plan.Mode.DRAIN : Plan.Mode.ONCE;
    }

    private static UnaryOperator<RetryPolicy> overrides(Arguments arguments) {
        return configured -> new RetryPolicy(
                arguments.value(TIMEOUT, Durations::parsePositive, configured.timeout()),
                arguments.has(LEASE) ? arguments.value(LEASE, Durations::parsePositive) : configured.givenLease(),
                arguments.value(BACKOFF, Durations::parse, configured.backoff()),
                arguments.value(MAX_BACKOFF, Durations::parse, configured.maxBackoff()),
                arguments.has(MAX_ATTEMPTS)
                        ? arguments.value(MAX_ATTEMPTS, Numbers::positive)
                        : configured.givenMaxAttempts(),
                arguments.has(COUNT_OFFLINE) || configured.countOffline(),
                configured.ttl(),
                configured.keyLifetime());
    }

    /** A lease that no kind could use is a mistake. A kind with a longer timeout gets twice its own. */
    private static void checkLease(Arguments arguments, StoreConfig config) {
        Duration lease = arguments.value(LEASE, Durations::parsePositive);
        if (lease != null
                && Stream.concat(Stream.of(config.defaults()), config.kinds().values().stream())
                        .noneMatch(kind -> kind.retryPolicy().lease().equals(lease)
                                && lease.compareTo(kind.retryPolicy().timeout()) > 0)) {
            throw Failure.usage("--lease must be longer than the timeout ("
                    + Durations.format(config.defaults().retryPolicy().timeout()) + ")");
        }
    }
}
