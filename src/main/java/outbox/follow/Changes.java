package outbox.follow;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.store.tables.Transaction;

/** What a look has to write besides lines. It rides in the look's first commit, so that a look seldom needs two. */
final class Changes {
    private final String kind;
    private final List<Bookmark> changed = new ArrayList<>();
    private final Set<Long> forgotten = new HashSet<>();
    private final List<Event> gaps = new ArrayList<>();
    private @Nullable String startedPattern;

    Changes(String kind, List<Bookmark> before, List<Bookmark> after) {
        this.kind = kind;
        Set<Bookmark> unchanged = new HashSet<>(before);
        before.forEach(bookmark -> forgotten.add(bookmark.id()));
        for (Bookmark bookmark : after) {
            forgotten.remove(bookmark.id());
            if (!unchanged.contains(bookmark)) {
                changed.add(bookmark);
            }
        }
    }

    void save(Bookmark bookmark) {
        changed.add(bookmark);
    }

    void start(String pattern) {
        startedPattern = pattern;
    }

    void gap(Path file, String why) {
        gaps.add(new Event.Gap(file.toString(), kind, why));
    }

    boolean isEmpty() {
        return changed.isEmpty() && forgotten.isEmpty() && gaps.isEmpty() && startedPattern == null;
    }

    void write(Transaction transaction) {
        Bookmarks table = new Bookmarks(transaction, kind);
        forgotten.forEach(table::forget);
        changed.forEach(table::save);
        // Last, since its row takes the next free id.
        if (startedPattern != null) {
            table.start(startedPattern);
        }
        transaction.events().addAll(gaps);
    }

    /** After the commit. */
    void clear() {
        changed.clear();
        forgotten.clear();
        gaps.clear();
        startedPattern = null;
    }
}
