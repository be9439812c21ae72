package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Gzip;

/**
 * A logger that holds a real file open, and logrotate. A rotation takes several steps, so that a look can fall between
 * any two. No generation is ever removed, so no line may be missed.
 */
final class RotatedLog implements AutoCloseable {
    private interface Step {
        void take() throws IOException;
    }

    private static final String GZ = ".gz";

    final Path live;

    private final World world;
    private final FileTimes times;
    private final InputLedger ledger;
    private final boolean dated;
    private final String lineEnd;
    private final int longestPadding;

    /** Newest first. */
    private final List<Path> generations = new ArrayList<>();

    private final Deque<Step> rotation = new ArrayDeque<>();
    private OutputStream out;

    /** The name that the logger's file has now. */
    private Path written;

    /** What is written between a copy and its truncate is lost to any reader, so the logger is silent then. */
    private boolean isBeingCopied;

    /** The line that has no end yet, and how much of it is written. */
    private @Nullable String begun;

    private int begunLength;

    RotatedLog(World world, Path folder, FileTimes times, InputLedger ledger) throws IOException {
        this.world = world;
        this.times = times;
        this.ledger = ledger;
        dated = world.oneIn(3);
        lineEnd = world.anyOf(List.of("\n", "\r\n"));
        longestPadding = world.anyOf(List.of(1, 100, 3000));
        live = Files.createDirectories(folder).resolve("app.log");
        written = live;
        out = openLive();
    }

    void act() throws IOException {
        if (!rotation.isEmpty() && (isBeingCopied || !world.oneIn(3))) {
            rotation.remove().take();
        } else if (rotation.isEmpty() && ledger.hasStoredALine() && world.oneIn(3)) {
            // Files that were rotated before outbox first looked are skipped by design.
            planRotation();
            rotation.remove().take();
        } else {
            writeLines();
        }
    }

    /** Ends the rotation and the line that are under way. */
    void finish() throws IOException {
        while (!rotation.isEmpty()) {
            rotation.remove().take();
        }
        endLine();
    }

    @Override
    public String toString() {
        return generations.size() + (dated ? " dated" : " numbered") + " rotations";
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private void writeLines() throws IOException {
        endLine();
        for (int lines = world.between(1, world.oneIn(6) ? 12 : 3); lines > 0; lines--) {
            String line = ledger.newText(world.between(0, longestPadding));
            append(line + lineEnd);
            ledger.lineIsWhole(line);
        }
        if (world.oneIn(3)) {
            begun = ledger.newText(0);
            begunLength = world.between(1, begun.length());
            append(begun.substring(0, begunLength));
        }
    }

    private void endLine() throws IOException {
        endLineWith(lineEnd);
    }

    private void endLineWith(String end) throws IOException {
        if (begun != null) {
            append(begun.substring(begunLength) + end);
            ledger.lineIsWhole(begun);
            begun = null;
        }
    }

    private void append(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
        times.touch(written);
    }

    private void planRotation() {
        int count = generations.size();
        for (int i = count - 1; i >= 0 && !dated; i--) {
            int index = i;
            rotation.add(() -> renumber(index));
        }
        Path rotated = live.resolveSibling(
                dated
                        ? "app.log-" + LocalDate.of(2030, 1, 1).plusDays(count).format(DateTimeFormatter.BASIC_ISO_DATE)
                        : "app.log.1");
        if (world.oneIn(2)) {
            rotation.add(() -> renameLive(rotated));
            if (world.oneIn(2)) {
                rotation.add(() -> create(live, new byte[0]));
            }
            rotation.add(this::reopen);
        } else {
            rotation.add(() -> beginCopy(rotated));
            rotation.add(() -> copy(rotated, Files.size(live)));
            rotation.add(this::truncate);
        }
        if (world.oneIn(2)) {
            Path packed = rotated.resolveSibling(rotated.getFileName() + GZ);
            rotation.add(() ->
                    create(packed, Gzip.of(Body.of(Files.readAllBytes(rotated))).bytes()));
            rotation.add(() -> removeOriginalOf(packed));
        }
    }

    private void renumber(int index) throws IOException {
        Path old = generations.get(index);
        Path next =
                live.resolveSibling("app.log." + (index + 2) + (old.toString().endsWith(GZ) ? GZ : ""));
        generations.set(index, Files.move(old, next));
        times.touchFolderOf(next);
    }

    /** The logger goes on writing to it, until it reopens. */
    private void renameLive(Path rotated) throws IOException {
        written = Files.move(live, rotated);
        generations.add(0, rotated);
        times.touchFolderOf(rotated);
    }

    private void reopen() throws IOException {
        // The last line of a file that is rotated and closed needs no end.
        endLineWith(world.oneIn(3) ? "" : lineEnd);
        out.close();
        written = live;
        out = openLive();
    }

    private OutputStream openLive() throws IOException {
        create(live, new byte[0]);
        return Files.newOutputStream(live, StandardOpenOption.APPEND);
    }

    private void beginCopy(Path rotated) throws IOException {
        endLine();
        isBeingCopied = true;
        copy(rotated, world.between(0, (int) Files.size(live)));
        generations.add(0, rotated);
    }

    private void copy(Path rotated, long bytes) throws IOException {
        create(rotated, Arrays.copyOf(Files.readAllBytes(live), (int) bytes));
        times.touchCopy(rotated, live);
    }

    private void truncate() throws IOException {
        times.touch(Files.write(live, new byte[0]));
        isBeingCopied = false;
    }

    private void removeOriginalOf(Path packed) throws IOException {
        Files.delete(generations.set(0, packed));
        times.touchFolderOf(packed);
    }

    private void create(Path file, byte[] bytes) throws IOException {
        times.touch(Files.write(file, bytes));
        times.touchFolderOf(file);
    }
}
