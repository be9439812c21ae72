package outbox.spool;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.store.files.OpenForWriting;

/** Who has files open for writing, at one moment. All of /proc is read at most once, and only if need be. */
final class Writers {
    private final Map<Integer, OpenForWriting> byProcess = new HashMap<>();
    private @Nullable OpenForWriting all;

    /** A recorder keeps a file open for hours, so the last writer is asked first. */
    boolean hasWriter(Candidate file) throws IOException {
        if (file.writer != 0 && all == null) {
            OpenForWriting known = byProcess.computeIfAbsent(file.writer, pid -> OpenForWriting.scan(pid));
            if (known.writerOf(file.path()).isPresent()) {
                return true;
            }
        }
        if (all == null) {
            all = OpenForWriting.scan();
        }
        file.writer = (int) all.writerOf(file.path()).orElse(0);
        return file.writer != 0;
    }
}
