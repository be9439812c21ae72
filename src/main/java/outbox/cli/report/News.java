package outbox.cli.report;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.cli.session.Session;
import outbox.log.Caller;
import outbox.log.Entry;
import outbox.log.Topic;
import outbox.runner.Plan;
import outbox.util.Failure;
import outbox.util.Numbers;

/** What nobody has been shown: the entries of the log that a run prints, once. */
final class News {
    private static final int MOST_LINES = 10;

    private final Session session;
    private final Plan plan;

    News(Session session, Plan plan) {
        this.session = session;
        this.plan = plan;
    }

    /**
     * Gives each of the wanted entries to {@code printer} as a sentence, and marks it as shown. A store that fails only
     * puts that off, since the run itself says what is wrong with the store.
     */
    void tell(Predicate<Entry> wanted, Consumer<String> printer) {
        try {
            review();
            List<Entry> news = session.log.news().stream().filter(wanted).toList();
            // The run has printed its config's fault on reading the config.
            List<Entry> untold =
                    news.stream().filter(entry -> entry.topic() != Topic.CONFIG).toList();
            untold.stream().limit(MOST_LINES).map(this::sentence).forEach(printer);
            if (untold.size() > MOST_LINES) {
                printer.accept("and " + (untold.size() - MOST_LINES) + " more; see " + session.suggest("log") + ".");
            }
            session.log.markShown(news);
        } catch (Failure fullOrBusy) {
            // They stay unshown.
        }
    }

    /**
     * Logs the config's fault, and has {@code printer} tell it. With {@code once}, a fault that a run has told is left
     * out. Where the log cannot remember that, the fault is told each time.
     */
    void tellBrokenConfig(boolean once, Runnable printer) {
        session.logBrokenConfig();
        Entry entry = brokenConfig();
        boolean isTold = entry != null && entry.unshown() == 0;
        if (!isTold || !once) {
            printer.run();
        }
        if (entry != null && !isTold) {
            try {
                session.log.markShown(List.of(entry));
            } catch (Failure fullOrBusy) {
                // The next run tells it again.
            }
        }
    }

    private @Nullable Entry brokenConfig() {
        try {
            return session.log.brokenConfig();
        } catch (Failure unusableStore) {
            return null;
        }
    }

    private void review() {
        try {
            Failure configFault = session.configs.fault();
            session.log.review(configFault);
            if (configFault == null) {
                // A run of some kinds does not explain the others.
                Caller caller = plan.kinds().isEmpty() ? session.caller : Caller.unknown();
                session.log.reviewUrls(session.configs.get(), caller);
            }
        } catch (Failure fullOrBusy) {
            // What is in the log already can still be told.
        }
    }

    private String sentence(Entry entry) {
        String kind = entry.kind();
        return switch (entry.topic()) {
            case PARKED ->
                parked(entry) + ". See " + session.suggest("list-failed") + ", then amend, retry or discard.";
            case DROPPED -> kind + ": dropped " + Numbers.count(entry.unshown(), "operation") + "; " + entry.detail();
            case OVERDUE -> kind + ": " + entry.detail() + "; " + session.suggest("status") + " says why";
            case SAME_TIME -> kind + ": " + entry.detail();
            case OUTAGE -> entry.detail() + ". " + Phrases.NOTHING_LOST;
            default -> entry.detail();
        };
    }

    private static String parked(Entry entry) {
        String what = entry.unshown() == 1 ? "parked " : "parked " + entry.unshown() + " operations, the last being ";
        return entry.kind() + ": " + what + entry.detail();
    }
}
