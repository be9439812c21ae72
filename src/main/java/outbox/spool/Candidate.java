package outbox.spool;

import java.nio.file.Path;
import java.util.Comparator;

/** A file that is to be taken, as it was last seen. There may be 100,000, so it holds little. */
final class Candidate {
    static final Comparator<Candidate> OLDEST_FIRST = Comparator.<Candidate>comparingLong(file -> file.modified)
            .thenComparing(file -> file.folder.path)
            .thenComparing(file -> file.name);

    final Listing folder;
    final String name;

    long size;
    long modified;

    /**
     * Its ctime, which shows a write that keeps size and time. Zero once it has settled, since our own link moves it.
     */
    long changed;

    /** The uptime, in milliseconds, at which it is next looked at. */
    long due;

    /** The process that last had it open for writing; zero for none. */
    int writer;

    Candidate(Listing folder, String name, FileState state) {
        this.folder = folder;
        this.name = name;
        see(state);
    }

    Path path() {
        return folder.path.resolve(name);
    }

    void see(FileState state) {
        size = state.size();
        modified = state.modified();
        changed = state.changed();
    }

    boolean isStill(FileState state) {
        return state.size() == size && state.modified() == modified && (changed == 0 || state.changed() == changed);
    }

    boolean isForgotten() {
        return !equals(folder.files.get(name));
    }

    /** If its name is listed again, that is a new file. */
    void forget() {
        folder.files.remove(name, this);
    }
}
