package outbox.cli.report;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import outbox.admin.Queries;
import outbox.body.JsonObject;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Terminal;
import outbox.config.StoreConfig;
import outbox.config.Warnings;
import outbox.intake.socket.SocketPlace;
import outbox.log.Entry;
import outbox.log.Topic;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Removal;
import outbox.model.Role;
import outbox.model.Trouble;
import outbox.runner.Blocker;
import outbox.runner.Plan;
import outbox.util.Clock;
import outbox.util.Failure;

/** What a run tells its user: progress on a terminal, a resident runner's log, and the summary. */
public final class RunReport implements Consumer<Event> {
    private static final int SHOWN = 5;
    private static final String DROPS = "drops of ";
    private static final Duration REDRAW = Duration.ofMillis(100);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final Duration NOTE_RUN_EVERY = Duration.ofMinutes(5);
    private static final Duration REPEAT_AFTER = Duration.ofMinutes(10);

    private final Session session;
    private final Plan plan;
    private final boolean quiet;
    private final boolean json;
    private final boolean resident;
    private final boolean progress;
    private final List<Event.Parked> firstParked = new ArrayList<>();
    private final Map<Destination, String> unreachable = new LinkedHashMap<>();
    /** A resident runner says these once the commit has been heard to its end, since some turn out to be faults. */
    private final Map<Destination, String> newlyOffline = new LinkedHashMap<>();

    private final Map<Destination, String> saidOffline = new HashMap<>();
    private final Map<Destination, Event.Outage> outages = new LinkedHashMap<>();
    private final Map<String, Duration> doneAt = new HashMap<>();
    private Event.@Nullable Uploaded upload;
    private long delivered;
    private long parked;
    /** How many of the parked are calls of {@code on_reply} that no retry can help. */
    private long lostReplies;

    private boolean hasLeftInput;
    /** The faults of the input that was left. There are none if the next run can go on with it. */
    private List<Event.Fault> holds = List.of();

    /** A reply was lost, and there was no room even to park its call. */
    private boolean hasReplyGap;

    /** The uptime at which a resident runner next looks for news. */
    private Duration lookAt = Duration.ZERO;

    private @Nullable Duration drawnAt;

    public RunReport(Session session, Plan plan, boolean quiet, boolean json) {
        this.session = session;
        this.plan = plan;
        this.quiet = quiet;
        this.json = json;
        resident = plan.isResident();
        progress = session.host.err().isTerminal() && !quiet && !resident;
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
                    .limit(SHOWN)
                    .forEach(fault -> log("as the last run found, " + fault.detail()));
        }
        draw(true);
    }

    @Override
    public synchronized void accept(Event event) {
        boolean news = false;
        if (event instanceof Event.Delivered done) {
            if (done.operation().role() == Role.USER) {
                delivered += done.count();
            }
            if (upload != null && upload.id() == done.operation().id()) {
                upload = null;
            }
        } else if (event instanceof Event.Uploaded further) {
            news = upload == null;
            upload = further;
        } else if (event instanceof Event.Parked stopped) {
            parked += stopped.count();
            if (Phrases.hasLostItsReply(stopped.operation())) {
                lostReplies += stopped.count();
            }
            if (resident) {
                log("parked: " + Phrases.parked(stopped.operation(), stopped.count()));
            } else if (firstParked.size() < SHOWN) {
                firstParked.add(stopped);
                if (quiet) {
                    // The log counts it as shown, so it must not wait for an end that a power cut may prevent.
                    session.warn(Phrases.parked(stopped.operation(), stopped.count()));
                }
            }
        } else if (event instanceof Event.Unreachable down) {
            news = unreachable.put(down.destination(), down.why()) == null;
            if (news && resident && !quiet) {
                newlyOffline.put(down.destination(), down.why());
            }
        } else if (event instanceof Event.Troubled troubled && troubled.trouble() == Trouble.FAULT) {
            newlyOffline.remove(troubled.destination());
        } else if (event instanceof Event.Outage outage) {
            news = unreachable.put(outage.destination(), outage.why()) == null;
            outages.put(outage.destination(), outage);
            // An outage is said once, and not as a dead link too.
            newlyOffline.remove(outage.destination());
            if (resident && !outage.why().equals(saidOffline.get(outage.destination()))) {
                log(Phrases.outage(outage));
            }
        } else if (event instanceof Event.Reachable up) {
            outages.remove(up.destination());
            sayWhatIsOffline();
            saidOffline.remove(up.destination());
            news = unreachable.remove(up.destination()) != null;
            if (news && resident && !quiet) {
                log(up.destination().name() + " is back online");
            }
        } else if (event instanceof Event.Removed removed
                && removed.removal() == Removal.DROPPED
                && isDue(DROPS + removed.operation().lane().kind(), REPEAT_AFTER)) {
            lookAt = Duration.ZERO;
        } else if (event instanceof Event.Gap gap) {
            hasReplyGap |= gap.source().equals(Event.Gap.OF_REPLY);
        } else if (event instanceof Event.Refused refused
                && refused.failure().type() == Failure.Type.FULL
                && takeTurn("refusals of " + refused.kind(), REPEAT_AFTER)) {
            log(refused.kind() + ": refused new work: " + refused.failure().sentence());
        } else if (event instanceof Event.Hindered hindered
                && takeTurn(hindered.failure().sentence(), REPEAT_AFTER)) {
            log(hindered.failure().sentence());
        }
        draw(news);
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
        hasLeftInput = true;
        holds = faults;
    }

    /** At the end of a run. */
    public synchronized void tellNews() {
        sayWhatIsOffline();
        session.attendance().noteRun();
        new News(session, plan).tell(entry -> true, resident ? this::log : this::warnUnlessInSummary);
    }

    private void warnUnlessInSummary(String news) {
        if (quiet || holds.stream().noneMatch(hold -> news.startsWith(hold.source()))) {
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
        clearProgress();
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
            summarise(waiting());
        }
        if (!quiet) {
            session.warn("another runner is at work on this store" + (woken ? ", and has been woken" : ""));
        }
        return Exit.WAITING;
    }

    /** Prints the summary, and returns the exit code. */
    public synchronized int finish(StoreConfig config) {
        long waiting = waiting();
        if (json || !quiet) {
            summarise(waiting);
        }
        if (resident) {
            return Exit.OK;
        }
        if (waiting > 0 && quiet) {
            tellOutages();
        } else if (waiting > 0) {
            explain(config);
        }
        if (hasLeftInput && !quiet) {
            tellInputLeft();
        }
        tellParked();
        if (config.outdated()) {
            return Exit.CONFIG;
        }
        if (parked > 0 || hasReplyGap) {
            return Exit.PARKED;
        }
        return waiting > 0 || hasLeftInput ? Exit.WAITING : Exit.OK;
    }

    private void tellInputLeft() {
        if (holds.isEmpty()) {
            session.say("  more input waits at its source for the next run");
        }
        holds.forEach(hold -> session.say("  " + hold.source() + ": " + hold.why()));
    }

    private void tellParked() {
        long shown = 0;
        for (Event.Parked one : firstParked) {
            if (!quiet) {
                session.say("  " + Phrases.parked(one.operation(), one.count()));
            }
            shown += one.count();
        }
        if (parked > shown) {
            session.say("  and " + (parked - shown) + " more");
        }
        if (parked == 1) {
            session.say(Phrases.whatNext(session, firstParked.get(0).operation()));
        } else if (lostReplies == parked && parked > 1) {
            session.say("See them with " + session.suggest("list-failed") + ". " + Phrases.discardOnly(session, "ID"));
        } else if (parked > 1) {
            session.say("See them with " + session.suggest("list-failed") + ", then amend, retry or discard them.");
        }
    }

    /** Under cron an outage is said once, by the run in which it began. */
    private void tellOutages() {
        outages.values().stream().limit(SHOWN).forEach(outage -> session.warn(Phrases.outage(outage)));
        countTheRest(outages.size());
    }

    private void explain(StoreConfig config) {
        List<Blocker> blockers = Queries.blockers(session.store, config, session.now()).stream()
                .filter(blocker -> plan.covers(blocker.destination().kind()))
                .toList();
        blockers.stream().limit(SHOWN).forEach(blocker -> session.say("  " + Phrases.blocker(blocker, session)));
        countTheRest(blockers.size());
        if (blockers.stream().anyMatch(Blocker::outage)) {
            session.say(Phrases.NOTHING_LOST);
        }
    }

    private void countTheRest(int destinations) {
        if (destinations > SHOWN) {
            session.say("  and " + (destinations - SHOWN) + " more; see " + session.suggest("status"));
        }
    }

    public void clearProgress() {
        if (drawnAt != null) {
            session.host.err().verbatim("\r\033[K");
            session.host.err().flush();
            drawnAt = null;
        }
    }

    private void draw(boolean news) {
        if (!progress) {
            return;
        }
        Duration now = session.host.clock().uptime();
        if (news || drawnAt == null || now.minus(drawnAt).compareTo(REDRAW) >= 0) {
            drawnAt = now;
            String trouble = unreachable.entrySet().stream()
                    .findFirst()
                    .map(down -> "; " + down.getKey().name() + ": " + down.getValue())
                    .orElse("");
            session.host
                    .err()
                    .verbatim("\r"
                            + Terminal.fit(
                                    counts(waiting())
                                            + (upload == null
                                                    ? ""
                                                    : "; #" + upload.id() + ": "
                                                            + Phrases.share(upload.done(), upload.length()))
                                            + trouble,
                                    session.host.err().columns() - 1)
                            + "\033[K");
            session.host.err().flush();
        }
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

    private void summarise(long waiting) {
        session.out.line(
                json
                        ? new JsonObject()
                                .put("delivered", delivered)
                                .put("parked", parked)
                                .put("pending", waiting)
                                .toString()
                        : counts(waiting));
    }

    private String counts(long waiting) {
        return delivered + " delivered, " + parked + " parked, " + waiting + " waiting";
    }

    private long waiting() {
        return Queries.waiting(session.store, plan.coveredKinds());
    }
}
