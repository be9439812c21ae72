package outbox.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;

/** A file that is to be taken, as it was last seen. There may be 100,000, so it holds little. */
final class Candidate {
    static final Comparator<Candidate> OLDEST_FIRST = Comparator.<Candidate>comparingLong(file -> file.modified)
            .thenComparing(file -> file.folder.path)
            .thenComparing(file -> file.name, Arrays::compareUnsigned);

    final Listing folder;
    /** In UTF-8. */
    final byte[] name;

    long size;
    long modified;

    /** A hash of its ctime, which shows a write that keeps size and time. */
    private int changed;

    private boolean wasLinked;

    /** From then on its ctime means nothing, since our own link to the file moves that. */
    boolean hasSettled;

    /** It has left, or is no longer what was found. If its name is listed again, that is a new file. */
    boolean isForgotten;

    /** The uptime, in milliseconds, at which it is next looked at. */
    long due;

    /** The process that last had it open for writing; zero for none. */
    int writer;

    Candidate(Listing folder, String name, FileState state) {
        this.folder = folder;
        this.name = name.getBytes(UTF_8);
        see(state);
    }

    Path path() {
        return folder.path.resolve(new String(name, UTF_8));
    }

    void see(FileState state) {
        size = state.size();
        modified = state.modified();
        changed = Long.hashCode(state.changed());
        wasLinked = state.isLinked();
        hasSettled = false;
    }

    boolean isStill(FileState state) {
        if (state.size() != size || state.modified() != modified) {
            return false;
        }
        // A killed run leaves its link to the file in the store. Sweeping that link away moves the ctime.
        boolean lostALink = wasLinked && !state.isLinked();
        return hasSettled || lostALink || Long.hashCode(state.changed()) == changed;
    }
}
