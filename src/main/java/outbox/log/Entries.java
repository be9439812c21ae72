package outbox.log;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;

/** The table of entries, as one transaction sees it: how a repeat is counted, and which entries make way. */
final class Entries {
    static final int MOST = 1000;
    /** So many fit in about the one page that the table has even when it is empty, so they never give way. */
    static final int LEAST = 12;

    private static final int GIVE_WAY_AT_ONCE = 64;
    /** A repeat is counted in an entry whose last one is no longer ago than this. */
    private static final Duration REPEAT_WITHIN = Duration.ofHours(1);
    /** What goes on and on gets a new entry after this long. */
    private static final Duration LONGEST = Duration.ofDays(1);
    /** How many recent entries of one topic and kind are told apart. */
    private static final int MOST_VARIANTS = 10;

    private static final String RECENT =
            " FROM log WHERE topic = ?1 AND kind = ?2 AND abs(?3 - last_at) <= ?4 AND abs(?3 - first_at) <= ?5";
    private static final String SELECT =
            "SELECT topic, id, kind, first_at, last_at, count, unshown, subject NOT NULL, detail FROM log ";

    private final Transaction transaction;
    private final Sql sql;

    Entries(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Counts it in the entry that it repeats, or else stores it. */
    void add(Draft draft, Instant now) {
        add(draft, draft.unshown(), now);
    }

    /** As {@link #add}, but a repeat is no news. */
    void addToldOnce(Draft draft, Instant now) {
        add(draft, 0, now);
    }

    private void add(Draft draft, long unshownIfRepeat, Instant now) {
        long repeated = repeatedBy(draft, now);
        if (repeated == 0) {
            insert(draft, null, now);
        } else {
            repeat(repeated, draft, unshownIfRepeat, null, now);
        }
    }

    /** As {@link #add}, for a draft whose gist is in words that may differ every time, such as a server's. */
    void addVariant(Draft draft, Instant now) {
        boolean oneTooMany = repeatedBy(draft, now) == 0
                && sql.number("SELECT count(*)" + RECENT, recent(draft, now)) >= MOST_VARIANTS;
        add(oneTooMany ? draft.amongOthers() : draft, now);
    }

    /** Notes a trouble that lasts, in place of any other that the subject had. It writes nothing if that is known. */
    void begin(String subject, Draft draft, Instant now) {
        String known = "SELECT id FROM log WHERE subject = ? AND topic = ? AND gist = ? ORDER BY id DESC LIMIT 1";
        if (sql.number(known, subject, draft.topic().label(), draft.gist().hashCode()) != 0) {
            return;
        }
        end(subject, now);
        long repeated = repeatedBy(draft, now);
        if (repeated == 0) {
            insert(draft, subject, now);
        } else {
            // A trouble that comes and goes is told once.
            repeat(repeated, draft, 0, subject, now);
            reopen(repeated);
        }
    }

    /** The gist of the entry that tells of a trouble's end. No other trouble's end is a repeat of it. */
    static String gistOfEnd(long troubleId) {
        return "end of " + troubleId;
    }

    /** The last word on a subject is its present state. So a trouble that is back loses its end, and goes last. */
    private void reopen(long id) {
        sql.update(
                "DELETE FROM log WHERE topic IN (?, ?) AND gist = ?",
                Topic.ONLINE.label(),
                Topic.CLEARED.label(),
                gistOfEnd(id).hashCode());
        sql.update("UPDATE log SET id = (SELECT max(id) + 1 FROM log) WHERE id = ?", id);
    }

    /** Ends the subject's trouble, and returns it as it was; null if it had none. */
    @Nullable
    Entry end(String subject, Instant now) {
        Entry trouble = troubleOf(subject);
        if (trouble != null) {
            sql.update("UPDATE log SET subject = NULL, last_at = ? WHERE subject = ?", now, subject);
        }
        return trouble;
    }

    @Nullable
    Entry troubleOf(String subject) {
        List<Entry> found = list("WHERE subject = ?", subject);
        return found.isEmpty() ? null : found.get(0);
    }

    /** The troubles that last, of the subjects that begin with {@code prefix}. */
    List<Entry> troubles(String prefix) {
        return list("WHERE instr(subject, ?) = 1 ORDER BY id", prefix);
    }

    /** The subjects of the wanted kinds that have a trouble and begin with {@code prefix}, each without the prefix. */
    List<String> subjects(String prefix, Predicate<String> isWantedKind) {
        List<String> subjects = new ArrayList<>();
        sql.each(
                "SELECT kind, substr(subject, length(?1) + 1) FROM log WHERE instr(subject, ?1) = 1",
                row -> {
                    if (isWantedKind.test(row.text())) {
                        subjects.add(row.text());
                    }
                    return true;
                },
                prefix);
        return subjects;
    }

    void endTroubles(String prefix, Instant now) {
        sql.update("UPDATE log SET subject = NULL, last_at = ? WHERE instr(subject, ?) = 1", now, prefix);
    }

    List<Entry> all() {
        return list("ORDER BY id");
    }

    List<Entry> unshown() {
        return list("WHERE unshown > 0 ORDER BY id");
    }

    /** Repeats that have come since the entry was read stay unshown. */
    void markShown(Entry entry) {
        sql.update("UPDATE log SET unshown = max(0, unshown - ?) WHERE id = ?", entry.unshown(), entry.id());
    }

    /** The newest entry of the topic whose last repeat is between the two times; null if there is none. */
    @Nullable
    Entry newest(Topic topic, Instant from, Instant to) {
        List<Entry> found = list(
                "WHERE topic = ? AND last_at BETWEEN ? AND ? ORDER BY last_at DESC LIMIT 1", topic.label(), from, to);
        return found.isEmpty() ? null : found.get(0);
    }

    /** The entries of the topic whose last repeat is between the two times, oldest first. */
    List<Entry> between(Topic topic, Instant from, Instant to) {
        return list("WHERE topic = ? AND last_at BETWEEN ? AND ? ORDER BY last_at, id", topic.label(), from, to);
    }

    /** Says whether any went. */
    boolean giveWay() {
        long spare = size() - LEAST;
        if (spare > 0) {
            remove(Math.min(spare, GIVE_WAY_AT_ONCE));
        }
        return spare > 0;
    }

    /** Zero if it repeats none. */
    private long repeatedBy(Draft draft, Instant now) {
        String query = "SELECT id" + RECENT + " AND gist = ?6 AND subject IS NULL ORDER BY id DESC LIMIT 1";
        return sql.number(query, recent(draft, now), draft.gist().hashCode());
    }

    private static List<Object> recent(Draft draft, Instant now) {
        return List.of(draft.topic().label(), draft.kind(), now, REPEAT_WITHIN, LONGEST);
    }

    private void repeat(long id, Draft draft, long unshown, @Nullable String subject, Instant now) {
        sql.update(
                "UPDATE log SET last_at = ?, count = count + ?, unshown = unshown + ?, subject = ?, detail = ? WHERE id = ?",
                now,
                draft.count(),
                unshown,
                subject,
                draft.safeDetail(),
                id);
    }

    private void insert(Draft draft, @Nullable String subject, Instant now) {
        long size = size();
        if (size >= MOST) {
            remove(size - MOST + 1);
        } else if (size >= LEAST && transaction.isShortOfRoom()) {
            remove(1);
        }
        sql.update(
                "INSERT INTO log (topic, kind, gist, first_at, last_at, count, unshown, subject, detail)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                draft.topic().label(),
                draft.kind(),
                draft.gist().hashCode(),
                now,
                now,
                draft.count(),
                draft.unshown(),
                subject,
                draft.safeDetail());
    }

    /** The oldest of the commonest topic go first, so that a flood of one thing pushes out nothing else. */
    private void remove(long count) {
        sql.update("""
                DELETE FROM log WHERE id IN (
                    SELECT id FROM log
                    ORDER BY row_number() OVER (PARTITION BY topic ORDER BY subject IS NULL, id DESC) DESC, id
                    LIMIT ?)""", count);
    }

    private long size() {
        return sql.number("SELECT count(*) FROM log");
    }

    private List<Entry> list(String condition, Object... arguments) {
        List<Entry> entries = new ArrayList<>();
        sql.each(
                SELECT + condition,
                row -> {
                    Topic topic = Topic.ofLabel(row.text());
                    if (topic != null) {
                        entries.add(new Entry(
                                row.number(),
                                topic,
                                row.text(),
                                row.instant(),
                                row.instant(),
                                row.number(),
                                row.number(),
                                row.flag(),
                                row.text()));
                    }
                    return true;
                },
                arguments);
        return entries;
    }
}
