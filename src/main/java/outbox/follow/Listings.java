package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.util.Clock;

/** The names in folders. A folder is listed again only if it has changed, so a large one costs little. */
final class Listings {
    /** A folder's time may be this coarse, so a change that soon after another need not show in it. */
    private static final Duration TIME_STEP = Duration.ofSeconds(2);

    /** @param rotation null for a name without a number or a date */
    record Entry(Path path, String name, @Nullable Rotation rotation, boolean isFolder) {}

    /** @param sureFrom the uptime from which a listing is sure to hold for as long as {@code stat} does */
    private record Listing(Stat stat, Duration sureFrom, boolean isSure, List<Entry> entries) {}

    private final Clock clock;
    private Map<Path, Listing> current = new HashMap<>();
    private Map<Path, Listing> earlier = new HashMap<>();

    Listings(Clock clock) {
        this.clock = clock;
    }

    /** Forgets the folders that the last survey did not ask for. */
    void beginSurvey() {
        earlier = current;
        current = new HashMap<>();
    }

    void forget() {
        current.clear();
    }

    /** Whether any change to the folders of this survey will show in their times. */
    boolean areSure() {
        return current.values().stream().allMatch(Listing::isSure);
    }

    /** Sorted by name. */
    List<Entry> of(Path folder, Stat stat) throws IOException {
        Listing listing = current.get(folder);
        if (listing == null) {
            listing = renew(earlier.get(folder), folder, stat);
            current.put(folder, listing);
        }
        return listing.entries();
    }

    private Listing renew(@Nullable Listing known, Path folder, Stat stat) throws IOException {
        if (known == null || !known.stat().equals(stat)) {
            return new Listing(stat, clock.uptime().plus(TIME_STEP), false, list(folder));
        }
        return known.isSure()
                ? known
                : new Listing(stat, known.sureFrom(), clock.hasReached(known.sureFrom()), list(folder));
    }

    private static List<Entry> list(Path folder) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder)) {
            for (Path path : paths) {
                String name = path.getFileName().toString();
                entries.add(new Entry(path, name, Rotation.of(name), Files.isDirectory(path)));
            }
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
        entries.sort(Comparator.comparing(Entry::name));
        return entries;
    }
}
