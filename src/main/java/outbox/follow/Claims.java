package outbox.follow;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which files the bookmarks have claimed so far in one look, and which files are still free. */
final class Claims {
    private final Set<Sighting> live;
    private final Set<Sighting> rotated;

    /** Rotated files come first, oldest first. */
    private final Set<Sighting> free = new LinkedHashSet<>();

    /** The bookmarks that have a file, by id. */
    private final Map<Long, Bookmark> placed = new TreeMap<>();

    Claims(Survey survey) {
        live = new HashSet<>(survey.live());
        rotated = new HashSet<>(survey.rotated());
        free.addAll(survey.rotated());
        free.addAll(survey.renamed());
        free.addAll(survey.live());
    }

    boolean isLive(Sighting file) {
        return live.contains(file);
    }

    boolean isRotated(Sighting file) {
        return rotated.contains(file);
    }

    Stream<Sighting> free() {
        return free.stream();
    }

    /** No bookmark can claim the file after this. */
    void take(Sighting file) {
        free.remove(file);
    }

    Stream<Bookmark> placed() {
        return placed.values().stream();
    }

    void place(Bookmark bookmark) {
        placed.put(bookmark.id(), bookmark);
    }

    void drop(Bookmark bookmark) {
        placed.remove(bookmark.id());
    }
}
