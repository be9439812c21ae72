package outbox.follow;

import java.util.List;
import java.util.regex.Pattern;

/** The live files of a logger that writes straight to a file for each day, such as {@code 2026-03-01.csv}. */
final class DatedNames {
    /** Its parts may be folders, and a time may follow it. */
    private static final Pattern DATE =
            Pattern.compile("(?<!\\d)(?:19|20)\\d\\d([-_./]?)[01]\\d\\1[0-3]\\d(?:[-_.T:]?\\d\\d){0,3}(?!\\d)");

    private DatedNames() {}

    /** Whether a file that differs only by a later date has been written since. */
    static boolean hasSuccessor(Sighting file, List<Sighting> live) {
        String series = withoutDates(file);
        return live.stream()
                .filter(other ->
                        other.modified() > file.modified() && other.path().compareTo(file.path()) > 0)
                .anyMatch(other -> withoutDates(other).equals(series));
    }

    private static String withoutDates(Sighting file) {
        return DATE.matcher(file.path().toString()).replaceAll("*");
    }
}
