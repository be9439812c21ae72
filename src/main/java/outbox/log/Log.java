package outbox.log;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.store.Store;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;

/** The log, for those who are outside a transaction. Inside one, adding an event to its events is all it takes. */
public final class Log {
    /** The log never has more entries than this. */
    public static final int MOST_ENTRIES = Entries.MOST;

    private static final Duration OVERDUE_AFTER = Duration.ofDays(1);

    private final Store store;
    private final Clock clock;

    public Log(Store store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    /**
     * Gives an event a commit of its own, and creates the store if need be. If the event is no news, nothing is
     * written. It never fails: where the store is unusable or its reserve is low, the entry is left out.
     */
    public void record(Event event) {
        try {
            store.log(transaction -> transaction.events().add(event));
        } catch (Failure | SqlError unusable) {
            // The caller has its own work to do, and its own way to say that the store failed.
        }
    }

    /**
     * For what a runner must make known even on a full disk. Unlike {@link #record}, it may draw on as much of the
     * reserve as a delivery, so that a flood of refusals cannot keep it out. Says whether the store took it.
     */
    public boolean recordForRunner(Event event) {
        try {
            return store.deliver(transaction -> transaction.events().add(event));
        } catch (Failure | SqlError unusable) {
            return false;
        }
    }

    /** Oldest first, by the order in which they were stored, which a wrong clock does not upset. */
    public List<Entry> entries() {
        return store.read(transaction -> new Entries(transaction).all());
    }

    /** The faults of sources, as {@link Event.Fault} raised them, that have not cleared. */
    public List<Entry> faults() {
        return store.read(transaction -> new Entries(transaction).troubles(Subjects.ANY_SOURCE));
    }

    /**
     * The sources of those {@link #faults} whose kind is wanted. Whoever takes a source out of use must clear its
     * fault, or that would last for ever.
     */
    public List<String> faultySources(Predicate<String> isWantedKind) {
        List<String> sources = new ArrayList<>(
                store.read(transaction -> new Entries(transaction).subjects(Subjects.ANY_SOURCE, isWantedKind)));
        // No look at the sources can tell whether these have cleared.
        sources.removeIf(source -> source.startsWith(Event.Fault.OF_WHEN));
        return sources;
    }

    /** The gaps whose last repeat is no longer ago than {@code time}, oldest first. */
    public List<Entry> gapsWithin(Duration time) {
        Instant now = clock.now();
        return store.read(transaction -> new Entries(transaction).between(Topic.GAP, now.minus(time), now.plus(time)));
    }

    /** The last refusal, if it is no longer ago than {@code time}; otherwise null. */
    public @Nullable Entry refusalWithin(Duration time) {
        Instant now = clock.now();
        return store.read(transaction -> Optional.ofNullable(
                        new Entries(transaction).newest(Topic.REFUSED, now.minus(time), now.plus(time))))
                .orElse(null);
    }

    /**
     * For a runner: records what no commit causes, which is that work has waited for a day, and how the config stands.
     * It only reads unless one of those has changed.
     */
    public void review(@Nullable Failure configFault) {
        List<Event> changes = store.read(transaction -> changes(transaction, configFault));
        if (!changes.isEmpty()) {
            store.annotate(transaction -> {
                new Recorder(transaction, clock, Caller.unknown()).react(changes);
                return true;
            });
        }
    }

    /** The entry of a broken config that has not been seen to be mended; null if there is none. */
    public @Nullable Entry brokenConfig() {
        return store.read(transaction -> Optional.ofNullable(new Entries(transaction).troubleOf(Subjects.CONFIG)))
                .orElse(null);
    }

    /** For a runner: records which kinds have work that waits for a url. It only reads unless that has changed. */
    public void reviewUrls(StoreConfig config, Caller caller) {
        if (store.read(transaction -> lackingUrl(transaction, config).equals(knownToLackUrl(transaction)))) {
            return;
        }
        store.annotate(transaction -> {
            new Recorder(transaction, clock, caller)
                    .noteUrls(lackingUrl(transaction, config), knownToLackUrl(transaction));
            return true;
        });
    }

    private static Set<String> lackingUrl(Transaction transaction, StoreConfig config) {
        Set<String> kinds = new TreeSet<>();
        for (Destination destination : transaction.lanes().destinations()) {
            if (destination.origin().isEmpty()
                    && !config.of(destination.kind()).endpoint().hasAddress()) {
                kinds.add(destination.kind());
            }
        }
        return kinds;
    }

    private static Set<String> knownToLackUrl(Transaction transaction) {
        return new TreeSet<>(new Entries(transaction).subjects(Subjects.ANY_URL, kind -> true));
    }

    /** What nobody has been shown. A trouble that has ended by now is no longer news. */
    public List<Entry> news() {
        return store.read(transaction -> new Entries(transaction).unshown()).stream()
                .filter(entry -> entry.lasts() || !entry.topic().isTrouble())
                .toList();
    }

    /** Call it after printing them, so that a kill repeats them and does not lose them. */
    public void markShown(List<Entry> shown) {
        if (shown.isEmpty()) {
            return;
        }
        store.annotate(transaction -> {
            shown.forEach(new Entries(transaction)::markShown);
            return true;
        });
    }

    private List<Event> changes(Transaction transaction, @Nullable Failure configFault) {
        Entries entries = new Entries(transaction);
        List<Event> changes = new ArrayList<>();
        if (configFault != null || entries.troubleOf(Subjects.CONFIG) != null) {
            changes.add(new Event.ConfigRead(configFault));
        }
        Set<String> known = new HashSet<>();
        for (Entry entry : entries.troubles(Subjects.ANY_BACKLOG)) {
            known.add(entry.kind());
        }
        for (String kind : transaction.kinds().names()) {
            Duration waited = Backlog.waited(transaction, kind, clock.now());
            boolean overdue = waited.compareTo(OVERDUE_AFTER) >= 0;
            if (overdue && !known.contains(kind)) {
                changes.add(new Event.Overdue(kind, waited));
            } else if (!overdue && known.contains(kind)) {
                changes.add(new Event.CaughtUp(kind));
            }
        }
        return changes;
    }
}
