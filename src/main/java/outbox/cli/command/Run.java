package outbox.cli.command;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import outbox.cli.report.RunReport;
import outbox.cli.session.LiveConfig;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.features.AllSources;
import outbox.intake.Intake;
import outbox.intake.socket.Listener;
import outbox.intake.socket.SocketPlace;
import outbox.intake.socket.SocketServer;
import outbox.model.Event;
import outbox.report.DeviceName;
import outbox.runner.Dispatcher;
import outbox.runner.Plan;
import outbox.runner.Runner;
import outbox.source.Collector;
import outbox.source.SourceContext;
import outbox.util.Clock;

/** The work of {@code outbox run} while it holds the store: collecting, listening and sending. */
final class Run {

    private final Session session;
    private final Plan plan;
    private final LiveConfig config;
    private final RunReport report;
    private final Intake intake;
    private final DeviceName deviceName;
    private final Collector collector;
    private final List<SocketServer> sockets = new CopyOnWriteArrayList<>();

    private volatile @Nullable Dispatcher dispatcher;
    private volatile boolean stopped;

    Run(Session session, Plan plan, LiveConfig config, RunReport report) {
        this.session = session;
        this.plan = plan;
        this.config = config;
        this.report = report;
        intake = session.intake().telling(report);
        SourceContext context = new SourceContext(
                session.store,
                intake,
                plan,
                session.host.clock(),
                session.host.random(),
                session::transport,
                this::wake);
        deviceName = session.deviceName();
        collector = new Collector(AllSources.in(context, deviceName, ProcessContext.version()), context, report);
    }

    /** Whether there is work for it even where no store has been made yet. */
    boolean makesStore() {
        return plan.isResident() || collector.isNeededBy(config.last());
    }

    void work(List<SocketPlace> places) {
        // Before the first stamp or notice, which need not wait for the collector.
        deviceName.read(config.last());
        Dispatcher first = newDispatcher(plan);
        // Before the socket appears, since that is what a supervisor waits for.
        session.host.onSignal().accept(this::stop);
        // Any sooner, and a signal to stop would be logged as a kill.
        session.attendance().noteStart(plan.isResident());
        try {
            for (SocketPlace place : places) {
                sockets.add(new SocketServer(place, intake, config, stored -> wake(), Listener.PATIENCE));
            }
            report.start(places);
            if (plan.isResident()) {
                collector.keepCollecting(config::last);
                first.run(report::keepUp);
            } else {
                collectAndSend(first);
                if (collector.hasLeftInput()) {
                    report.noteInputLeft(collector.reviewHolds());
                }
            }
        } finally {
            report.clearProgress();
            closeWaysIn();
            if (plan.isResident()) {
                session.attendance().noteStop();
            }
        }
    }

    /** What did not fit is collected once deliveries have made room, unless the run is limited to a number. */
    private void collectAndSend(Dispatcher first) {
        Clock clock = session.host.clock();
        Duration began = clock.uptime();
        Duration maxTime = plan.maxTime();
        // Half of the time is kept for sending.
        BooleanSupplier isHalfOver = () -> maxTime != null && clock.hasReached(began.plus(maxTime.dividedBy(2)));
        Dispatcher round = first;
        while (true) {
            boolean lacksRoom = collector.collect(config::last, isHalfOver);

            round.run(report::keepUp);
            Duration left = maxTime == null ? null : began.plus(maxTime).minus(clock.uptime());
            boolean isOver = stopped || (left != null && left.compareTo(Duration.ZERO) <= 0);
            if (!lacksRoom || !collector.mayFindRoom() || isOver || plan.limit() != Long.MAX_VALUE) {
                return;
            }
            round = newDispatcher(
                    new Plan(plan.mode(), plan.kinds(), plan.target(), plan.limit(), plan.parallel(), left));
        }
    }

    private Dispatcher newDispatcher(Plan round) {
        Runner runner =
                new Runner(session.store, config, round, session.host.clock(), session.host.random(), this::hear);
        Dispatcher made =
                new Dispatcher(runner, collector.attending(session.transport(), config::last), session.store.folder());
        dispatcher = made;
        if (stopped) {
            made.stop();
        }
        return made;
    }

    private void hear(Event event) {

        collector.hear(event);
        report.accept(event);
    }

    private void wake() {
        requireNonNull(dispatcher).wake();
    }

    private void stop() {
        stopped = true;
        closeWaysIn();
        requireNonNull(dispatcher).stop();
    }

    private void closeWaysIn() {
        sockets.forEach(SocketServer::stop);
        collector.close();
    }
}
