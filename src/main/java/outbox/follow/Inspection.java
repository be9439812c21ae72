package outbox.follow;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** Lists folders and takes stats for one {@link Survey}, and remembers what it saw and what it could not read. */
final class Inspection {
    private final Listings listings;

    /** A null value stands for a path where nothing is. */
    private final Map<Path, @Nullable Stat> watched = new HashMap<>();

    private final Map<Path, String> troubles = new TreeMap<>();
    private final Set<Path> unreadable = new HashSet<>();

    Inspection(Listings listings) {
        this.listings = listings;
    }

    static String cannotRead(IOException e) {
        return "cannot read it: " + Failure.cause(e) + ". Its lines wait until it can be read.";
    }

    /** By path: why it cannot be followed. */
    Map<Path, String> troubles() {
        return troubles;
    }

    boolean isBlindTo(Path file) {
        return unreadable.stream().anyMatch(file::startsWith);
    }

    boolean couldReadAll() {
        return unreadable.isEmpty();
    }

    boolean hasWatched(Path path) {
        return watched.containsKey(path);
    }

    /** Whether each path that was watched still has the stat that it had. */
    boolean isUnchanged() {
        try {
            for (Map.Entry<Path, @Nullable Stat> entry : watched.entrySet()) {
                if (!Objects.equals(entry.getValue(), Stat.of(entry.getKey()))) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    void noteTrouble(Path path, String why) {
        troubles.put(path, why);
    }

    /** Null if nothing is there. */
    @Nullable
    Stat watch(Path path) throws IOException {
        Stat stat = Stat.of(path);
        watched.put(path, stat);
        return stat;
    }

    List<Listings.Entry> entriesOf(Path folder) {
        try {
            Stat stat = watch(folder);
            return stat == null ? List.of() : list(folder, stat);
        } catch (IOException e) {
            noteUnreadable(folder, e);
            return List.of();
        }
    }

    /** For a folder that the pattern does not name, and that may be another program's. */
    List<Listings.Entry> quietly(Path folder) {
        try {
            Stat stat = Stat.of(folder);
            return stat == null ? List.of() : list(folder, stat);
        } catch (IOException notOurs) {
            return List.of();
        }
    }

    void noteUnreadable(Path path, IOException e) {
        boolean isKnown = isBlindTo(path);
        unreadable.add(path);
        if (!isKnown && !(e instanceof NoSuchFileException)) {
            troubles.put(path, cannotRead(e));
        }
    }

    private List<Listings.Entry> list(Path folder, Stat stat) throws IOException {
        // Opening a FIFO as a folder would wait for a writer.
        if (!stat.isFolder()) {
            throw new IOException("not a folder");
        }
        return listings.of(folder, stat);
    }
}
