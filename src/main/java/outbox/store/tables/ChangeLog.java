package outbox.store.tables;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import outbox.model.Destination;
import outbox.store.sqlite.Sql;

/**
 * How a runner hears of what others have done to the store. It is the only such signal. Commits add to it only while a
 * runner lives, since one that starts looks at everything. Only the last few entries are kept, and a runner that has
 * missed any looks at everything too.
 */
public final class ChangeLog {
    /** How far a runner has read. A new {@code connection} means that the database may have been replaced. */
    public record Position(@Nullable Object connection, long sequence) {
        public static final Position START = new Position(null, 0);
    }

    /**
     * What has changed since a position.
     *
     * @param everything any lane may have, and not only those of {@code destinations}
     * @param flush batches that are still filling are to go
     */
    public record News(Position position, List<Destination> destinations, boolean everything, boolean flush) {
        public boolean isEmpty() {
            return destinations.isEmpty() && !everything;
        }
    }

    private record Entry(long sequence, Destination destination, boolean flush) {}

    private static final int KEPT = 64;
    private static final Destination ANY = new Destination("", "");

    private final Sql sql;
    private final Lanes lanes;
    private boolean everything;
    private boolean flush;

    ChangeLog(Sql sql, Lanes lanes) {
        this.sql = sql;
        this.lanes = lanes;
    }

    public News since(Position last) {
        if (!sql.equals(last.connection)) {
            return new News(new Position(sql, sql.number("SELECT max(sequence) FROM change")), List.of(), true, true);
        }
        List<Entry> entries = sql.list(
                "SELECT sequence, kind, origin, flush FROM change WHERE sequence > ? ORDER BY sequence",
                row -> new Entry(row.number(), new Destination(row.text(), row.text()), row.flag()),
                last.sequence);
        if (entries.isEmpty()) {
            return new News(last, List.of(), false, false);
        }
        boolean missedSome = entries.get(0).sequence != last.sequence + 1;
        List<Destination> destinations =
                entries.stream().map(Entry::destination).distinct().toList();
        return new News(
                new Position(sql, entries.get(entries.size() - 1).sequence),
                destinations,
                missedSome || destinations.contains(ANY),
                missedSome || entries.stream().anyMatch(Entry::flush));
    }

    /** For a change that is not tied to some lanes, such as a pause. Changes to lanes are noted by themselves. */
    public void noteEverything() {
        everything = true;
    }

    /** Asks a resident runner to send the batches that are still filling. */
    public void noteFlush() {
        everything = true;
        flush = true;
    }

    /** The last thing before a commit. {@code runnerLives} is asked only if there is something to tell. */
    public void write(BooleanSupplier runnerLives) {
        List<Destination> changed = lanes.takeChanged();
        if ((changed.isEmpty() && !everything) || !runnerLives.getAsBoolean()) {
            return;
        }
        for (Destination destination : everything || changed.size() > KEPT / 2 ? List.of(ANY) : changed) {
            sql.update("INSERT INTO change (kind, origin, flush) VALUES (?, ?, ?)", destination, flush);
        }
        sql.update("DELETE FROM change WHERE sequence <= last_insert_rowid() - " + KEPT);
    }
}
