package outbox.cli.report;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import outbox.body.JsonObject;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.config.Warnings;
import outbox.intake.socket.SocketPlace;
import outbox.log.Entry;
import outbox.log.Topic;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Removal;
import outbox.model.Trouble;
import outbox.runner.Plan;
import outbox.util.Clock;
import outbox.util.Failure;

/** What a run tells its user as it happens. It also feeds the {@link ProgressLine} and the {@link RunSummary}. */
public final class RunReport implements Consumer<Event> {
    private static final String DROPS = "drops of ";
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final Duration NOTE_RUN_EVERY = Duration.ofMinutes(5);
    private static final Duration REPEAT_AFTER = Duration.ofMinutes(10);

    private final Session session;
    private final Plan plan;
    private final boolean quiet;
    private final boolean json;
    private final boolean resident;
    private final RunSummary summary;
    private final ProgressLine progress;
    private final Set<Destination> unreachable = new HashSet<>();
    /** A resident runner says these once the commit has been heard to its end, since some turn out to be faults. */
    private final Map<Destination, String> newlyOffline = new LinkedHashMap<>();

    private final Map<Destination, String> saidOffline = new HashMap<>();
    private final Map<String, Duration> doneAt = new HashMap<>();
    /** The uptime at which a resident runner next looks for news. */
    private Duration lookAt = Duration.ZERO;

    public RunReport(Session session, Plan plan, boolean quiet, boolean json) {
        this.session = session;
        this.plan = plan;
        this.quiet = quiet;
        this.json = json;
        resident = plan.isResident();
        summary = new RunSummary(session, plan, quiet, json);
        progress = new ProgressLine(session, summary, session.host.err().isTerminal() && !quiet && !resident);
    }

    /** Says what is wrong with the config that the run starts with. Cron must not mail that each minute. */
    public void tellOf(Configs.Loaded config) {
        if (config.fault() != null) {
            Consumer<String> printer = config.maySend() ? this::log : session::warn;
            new News(session, plan).tellBrokenConfig(quiet, () -> printer.accept(config.warning()));
        }
        if (config.maySend() && !quiet) {
            Warnings.of(config.config()).forEach(this::log);
        }
    }

    /** Before the run's first commit: what this report prints itself is no news for later. */
    public void declareShown() {
        if (quiet || resident) {
            session.caller.shows(Topic.PARKED, Topic.OUTAGE);
        } else {
            session.caller.shows(Topic.PARKED, Topic.OUTAGE, Topic.FAULT);
        }
    }

    public void start(List<SocketPlace> sockets) {
        if (resident && !quiet) {
            log("watching " + session.store.folder().path()
                    + sockets.stream()
                            .map(socket -> ", and listening on " + socket.path())
                            .collect(Collectors.joining()));
            // These are no news, and yet they say why this runner may do nothing.
            session.log.faults().stream()
                    .filter(fault -> fault.unshown() == 0)
                    .limit(RunSummary.SHOWN)
                    .forEach(fault -> log("as the last run found, " + fault.detail()));
        }
        progress.draw();
    }

    @Override
    public synchronized void accept(Event event) {
        summary.count(event);
        if (event instanceof Event.Parked stopped && resident) {
            log("parked: " + Phrases.parked(stopped.operation(), stopped.count()));
        } else if (event instanceof Event.Unreachable down) {
            if (unreachable.add(down.destination()) && resident && !quiet) {
                newlyOffline.put(down.destination(), down.why());
            }
        } else if (event instanceof Event.Troubled troubled && troubled.trouble() == Trouble.FAULT) {
            newlyOffline.remove(troubled.destination());
        } else if (event instanceof Event.Outage outage) {
            unreachable.add(outage.destination());
            // An outage is said once, and not as a dead link too.
            newlyOffline.remove(outage.destination());
            if (resident && !outage.why().equals(saidOffline.get(outage.destination()))) {
                log(Phrases.outage(outage));
            }
        } else if (event instanceof Event.Reachable up) {
            sayWhatIsOffline();
            saidOffline.remove(up.destination());
            if (unreachable.remove(up.destination()) && resident && !quiet) {
                log(up.destination().name() + " is back online");
            }
        } else if (event instanceof Event.Removed removed
                && removed.removal() == Removal.DROPPED
                && isDue(DROPS + removed.operation().lane().kind(), REPEAT_AFTER)) {
            lookAt = Duration.ZERO;
        } else if (event instanceof Event.Refused refused
                && refused.failure().type() == Failure.Type.FULL
                && takeTurn("refusals of " + refused.kind(), REPEAT_AFTER)) {
            log(refused.kind() + ": refused new work: " + refused.failure().sentence());
        } else if (event instanceof Event.Hindered hindered
                && takeTurn(hindered.failure().sentence(), REPEAT_AFTER)) {
            log(hindered.failure().sentence());
        }
        progress.follow(event);
    }

    /** For as long as the run lasts: shows that something runs, and has a resident runner tell the news. */
    public synchronized void keepUp() {
        sayWhatIsOffline();
        if (takeTurn("run", NOTE_RUN_EVERY)) {
            session.attendance().noteRun();
        }
        Clock clock = session.host.clock();
        if (resident && clock.hasReached(lookAt)) {
            lookAt = clock.uptime().plus(LOOK_EVERY);
            new News(session, plan).tell(this::isWantedNow, this::log);
        }
    }

    /** At a cap every new operation drops one, so drops are told now and then. */
    private boolean isWantedNow(Entry entry) {
        return entry.topic() != Topic.DROPPED || takeTurn(DROPS + entry.kind(), REPEAT_AFTER);
    }

    /** For a run that ends with input still at its source. */
    public synchronized void noteInputLeft(List<Event.Fault> faults) {
        summary.noteInputLeft(faults);
    }

    /** At the end of a run. */
    public synchronized void tellNews() {
        sayWhatIsOffline();
        session.attendance().noteRun();
        new News(session, plan).tell(entry -> true, resident ? this::log : this::warnUnlessInSummary);
    }

    private void warnUnlessInSummary(String news) {
        if (!summary.willTell(news)) {
            session.warn(news);
        }
    }

    public synchronized void log(String sentence) {
        sayWhatIsOffline();
        sayWithTime(sentence);
    }

    private void sayWhatIsOffline() {
        newlyOffline.forEach((destination, why) -> sayWithTime(destination.name() + " is offline: " + why));
        saidOffline.putAll(newlyOffline);
        newlyOffline.clear();
    }

    private void sayWithTime(String sentence) {
        progress.clear();
        Instant at = session.now().truncatedTo(ChronoUnit.SECONDS);
        if (json && resident) {
            session.out.line(
                    new JsonObject().put("at", at).put("message", sentence).toString());
            session.out.flush();
        } else {
            session.say(at + " " + sentence);
        }
    }

    public int yieldToOther(boolean woken) {
        session.attendance().noteRun();
        if (json) {
            summary.printCounts();
        }
        if (!quiet) {
            session.warn("another runner is at work on this store" + (woken ? ", and has been woken" : ""));
        }
        return Exit.WAITING;
    }

    /** Prints the summary, and returns the exit code. */
    public synchronized int finish(StoreConfig config) {
        return summary.finish(config);
    }

    public void clearProgress() {
        progress.clear();
    }

    private boolean isDue(String chore, Duration every) {
        Duration last = doneAt.get(chore);
        return last == null || session.host.clock().hasReached(last.plus(every));
    }

    /** Says whether the chore is due, and if so counts it as done. */
    private boolean takeTurn(String chore, Duration every) {
        boolean due = isDue(chore, every);
        if (due) {
            doneAt.put(chore, session.host.clock().uptime());
        }
        return due;
    }
}
