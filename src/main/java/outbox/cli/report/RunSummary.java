package outbox.cli.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import outbox.admin.Queries;
import outbox.body.JsonObject;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Role;
import outbox.runner.Blocker;
import outbox.runner.Plan;

/** Counts what a run has done, and says at its end what it means. The caller keeps threads apart. */
final class RunSummary {
    /** How many of a list are printed. */
    static final int SHOWN = 5;

    private final Session session;
    private final Plan plan;
    private final boolean quiet;
    private final boolean json;
    private final List<Event.Parked> firstParked = new ArrayList<>();
    private final Map<Destination, Event.Outage> outages = new LinkedHashMap<>();
    private long delivered;
    private long parked;
    /** How many of the parked are calls of {@code on_reply} that no retry can help. */
    private long lostReplies;

    private boolean hasLeftInput;
    /** The faults of the input that was left. There are none if the next run can go on with it. */
    private List<Event.Fault> holds = List.of();

    /** A reply was lost, and there was no room even to park its call. */
    private boolean hasReplyGap;

    RunSummary(Session session, Plan plan, boolean quiet, boolean json) {
        this.session = session;
        this.plan = plan;
        this.quiet = quiet;
        this.json = json;
    }

    void count(Event event) {
        if (event instanceof Event.Delivered done && done.operation().role() == Role.USER) {
            delivered += done.count();
        } else if (event instanceof Event.Parked stopped) {
            countParked(stopped);
        } else if (event instanceof Event.Outage outage) {
            outages.put(outage.destination(), outage);
        } else if (event instanceof Event.Reachable up) {
            outages.remove(up.destination());
        } else if (event instanceof Event.Gap gap) {
            hasReplyGap |= gap.source().equals(Event.Gap.OF_REPLY);
        }
    }

    private void countParked(Event.Parked stopped) {
        parked += stopped.count();
        if (Phrases.hasLostItsReply(stopped.operation())) {
            lostReplies += stopped.count();
        }
        if (!plan.isResident() && firstParked.size() < SHOWN) {
            firstParked.add(stopped);
            if (quiet) {
                // The log counts it as shown, so it must not wait for an end that a power cut may prevent.
                session.warn(Phrases.parked(stopped.operation(), stopped.count()));
            }
        }
    }

    void noteInputLeft(List<Event.Fault> faults) {
        hasLeftInput = true;
        holds = faults;
    }

    /** Whether {@link #finish} will print this news of a source. */
    boolean willTell(String news) {
        return !quiet && holds.stream().anyMatch(hold -> news.startsWith(hold.source()));
    }

    /** As they stand now. */
    String counts() {
        return counts(waiting());
    }

    void printCounts() {
        printCounts(waiting());
    }

    /** Prints the summary, and returns the exit code. */
    int finish(StoreConfig config) {
        long waiting = waiting();
        if (json || !quiet) {
            printCounts(waiting);
        }
        if (plan.isResident()) {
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

    private void printCounts(long waiting) {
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
