package outbox.late;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Readings that share a time. A reading is one field of one series, and is known by a hash, since InfluxDB merges the
 * lines of a series and overwrites only a field that comes twice.
 */
final class Readings {
    /** Bounds the memory. Further readings are still compared with these. */
    static final int MOST = 20_000;

    private final Set<Long> hashes = new HashSet<>();
    private boolean hasRepeat;

    /** Says whether any of them was here already. */
    boolean addAll(List<Long> readings) {
        boolean repeats = false;
        for (Long reading : readings) {
            if (hashes.contains(reading)) {
                repeats = true;
            } else if (hashes.size() < MOST) {
                hashes.add(reading);
            }
        }
        hasRepeat |= repeats;
        return repeats;
    }

    boolean hasRepeat() {
        return hasRepeat;
    }

    List<Long> distinct() {
        return List.copyOf(hashes);
    }
}
