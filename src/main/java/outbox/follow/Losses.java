package outbox.follow;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import outbox.follow.Bookmark.Role;

/** Says what was lost with the files that one look finds cut or gone. */
final class Losses {
    /** A file on a disk that was unplugged may come back. */
    private static final Duration KEEP_MISSING = Duration.ofDays(30);

    /** A file that is deleted this long after its last line was done with, as a file for each day is. */
    private static final Duration DONE_AFTER = Duration.ofDays(1);

    private final Survey survey;
    private final Instant now;
    private final Map<Path, String> gaps = new TreeMap<>();

    Losses(Survey survey, Instant now) {
        this.survey = survey;
        this.now = now;
    }

    /** By file: what was lost of it. */
    Map<Path, String> gaps() {
        return gaps;
    }

    /** The file holds what was read, but may no longer hold all that was waiting. */
    void noteIfShrunk(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        if (bookmark.hasMoreToRead() && !was.isCompressed() && !file.isCompressed() && file.size() < was.size()) {
            gaps.put(
                    was.path(),
                    "it was cut before it was read to its end. Some of what it held from line "
                            + bookmark.place().line() + " on is lost.");
        }
    }

    /** For a bookmark whose file was not found. Returns it marked as missing, or nothing once it may be forgotten. */
    Optional<Bookmark> lose(Bookmark bookmark) {
        Instant since = bookmark.missingSince();
        if (since == null) {
            noteLoss(bookmark);
            since = now;
        }
        if (Duration.between(since, now).compareTo(KEEP_MISSING) > 0) {
            return Optional.empty();
        }
        boolean isSuperseded = bookmark.role() == Role.LIVE && isReplaced(bookmark);
        return Optional.of(bookmark.missing(isSuperseded ? Role.ROTATED : bookmark.role(), since));
    }

    private void noteLoss(Bookmark bookmark) {
        Path path = bookmark.file().path();
        String rest = "from line " + bookmark.place().line() + " on";
        boolean isLive = bookmark.role() == Role.LIVE;
        Instant written = Instant.EPOCH.plusNanos(bookmark.file().modified());
        if (isLive && isReplaced(bookmark)) {
            gaps.put(
                    path,
                    "it was cut or replaced, and no rotated copy that can be read was found. Anything that it held "
                            + rest + " is lost. The new file is read from its start.");
        } else if (!bookmark.finished() && (isLive || bookmark.role() == Role.ROTATED)) {
            gaps.put(path, "it was removed before it was read to its end. What it held " + rest + " is lost.");
        } else if (isLive && written.plus(DONE_AFTER).isAfter(now)) {
            gaps.put(
                    path,
                    "it is gone, and no rotated copy that can be read was found. Anything that it held " + rest
                            + " is lost.");
        }
    }

    private boolean isReplaced(Bookmark bookmark) {
        return survey.hasLiveFileAt(bookmark.file().path());
    }
}
