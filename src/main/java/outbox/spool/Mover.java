package outbox.spool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.intake.Moves;
import outbox.intake.NewOperation;
import outbox.source.Hold;
import outbox.source.Look;
import outbox.source.SourceContext;
import outbox.store.files.BodyFiles;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** Moves the oldest of a backlog's ready files into the queue, in one commit. */
final class Mover {
    private static final int MOST_FILES = 500;

    /** A body that is a file costs syncs of its own, and a descriptor. */
    private static final int MOST_LARGE_FILES = 32;

    /** Small bodies are in memory until the commit. */
    private static final long MOST_BYTES = 2 << 20;

    /** Bounds the search for files that fit, which reads the whole backlog for each. */
    private static final int MOST_PASSING = 32;

    private record Item(Candidate file, Moves.Move move, NewOperation draft) {}

    private final SourceContext context;
    private final Path place;
    private final Backlog backlog;
    private final Drafts drafts;
    private final StoredFiles storedFiles;
    private final Room room;

    /** Shrinks after a refusal, so that few files are read in vain. */
    private int mostFiles = MOST_FILES;

    Mover(SourceContext context, Path place, Backlog backlog, Drafts drafts, StoredFiles storedFiles) {
        this.context = context;
        this.place = place;
        this.backlog = backlog;
        this.drafts = drafts;
        this.storedFiles = storedFiles;
        room = new Room(drafts.kind(), context.store(), context.clock());
    }

    Look moveSome(StoreConfig config) {
        if (!backlog.hasReady()) {
            return Look.NOTHING;
        }
        // Asked first, since a delivery that ends after a refusal must not let another file pass.
        boolean mayPass = room.isAsLargeAsItGets();
        Candidate refused = moveSome(Long.MAX_VALUE, MOST_FILES, config);
        if (refused == null) {
            return backlog.hasReady() ? Look.MORE : Look.NOTHING;
        }
        Hold hold = new Hold(drafts.kind(), place, refused.size);
        // No delivery will make room for it, so it must not hold up files that fit. The steps keep the tries few.
        while (mayPass && refused != null) {
            refused = moveSome(refused.size - refused.size / 10, MOST_PASSING, config);
        }
        return Look.at(hold);
    }

    /** Returns the file that found no room; null if there was none. */
    private @Nullable Candidate moveSome(long smallerThan, int most, StoreConfig config) {
        // Whatever is still here at the end keeps its turn, also if the store fails.
        List<Item> inHand = new ArrayList<>();
        try {
            gather(inHand, smallerThan, most, config);
            return move(inHand, config) ? null : inHand.get(0).file;
        } finally {
            inHand.forEach(item -> backlog.putBack(item.file));
        }
    }

    private void gather(List<Item> items, long smallerThan, int most, StoreConfig config) {
        long bytes = 0;
        int large = 0;
        for (int seen = 0; seen < most && items.size() < mostFiles; seen++) {
            Candidate file = backlog.next(smallerThan);
            if (file == null) {
                return;
            }
            bytes += file.size;
            large += file.size > BodyFiles.INLINE_BYTES ? 1 : 0;
            if (!items.isEmpty() && (bytes > MOST_BYTES || large > MOST_LARGE_FILES)) {
                backlog.putBack(file);
                return;
            }
            prepare(file, config).ifPresent(items::add);
        }
    }

    private Optional<Item> prepare(Candidate file, StoreConfig config) {
        try {
            SourceFile source = SourceFile.of(file.path());
            // A link may have taken the place of the file, or of a folder above it.
            boolean isTheOneWatched = source.length() == file.size
                    && FileState.micros(source.modified()) == file.modified
                    && file.path().toRealPath().equals(file.path());
            if (isTheOneWatched) {
                Moves.Move move = StoredFiles.moveOf(source);
                return Optional.of(new Item(file, move, drafts.of(move, config)));
            }
            backlog.watchAgain(file);
        } catch (NoSuchFileException gone) {
            backlog.remove(file);
        } catch (IOException | UncheckedIOException e) {
            backlog.setAside(file, Backlog.unreadable(e));
        } catch (Failure unfit) {
            backlog.setAside(file, "stays in its place: " + unfit.sentence());
        }
        return Optional.empty();
    }

    /** False if the rest must wait for room. Takes from {@code items} each that it has dealt with. */
    private boolean move(List<Item> items, StoreConfig config) {
        if (items.isEmpty()) {
            return true;
        }
        Set<Moves.Move> known = storedFiles.among(items.stream().map(Item::move).toList());
        List<Item> storedBefore =
                items.stream().filter(item -> known.contains(item.move)).toList();
        items.removeIf(item -> known.contains(item.move));
        finish(storedBefore);
        if (!items.isEmpty() && !room.mayTake(items.get(0).draft, config)) {
            mostFiles = 1;
            return false;
        }
        Writers writers = new Writers();
        items.removeIf(item -> awaitsWriter(item.file, writers));
        return items.isEmpty() || store(items, config);
    }

    private boolean awaitsWriter(Candidate file, Writers writers) {
        try {
            if (!writers.hasWriter(file)) {
                return false;
            }
            backlog.awaitWriter(file);
        } catch (IOException gone) {
            backlog.watchAgain(file);
        }
        return true;
    }

    private boolean store(List<Item> items, StoreConfig config) {
        List<EnqueueResult> results;
        try {
            results = context.intake()
                    .forPatientCaller()
                    .admit(items.stream().map(Item::draft).toList(), config, true, Intake.Rider.NONE);
        } catch (Failure | UncheckedIOException e) {
            return recover(e, items, config);
        }
        int count = (int)
                results.stream().filter(EnqueueResult.Stored.class::isInstance).count();
        List<Item> stored = List.copyOf(items.subList(0, count));
        items.subList(0, count).clear();
        if (count > 0) {
            context.wakeRunner().run();
            finish(stored);
        }
        if (!(results.get(results.size() - 1) instanceof EnqueueResult.Refused refused)) {
            mostFiles = Math.min(MOST_FILES, mostFiles * 4);
            return true;
        }
        Failure.Type why = refused.failure().type();
        if (why == Failure.Type.FULL || why == Failure.Type.PAUSED) {
            mostFiles = Math.max(1, count);
            if (count == 0) {
                room.noteRefusal(items.get(0).file.size, config);
            }
            return count > 0;
        }
        // It changed at the last moment.
        backlog.watchAgain(items.remove(0).file);
        return true;
    }

    /** Nothing was stored. The cause is one of the files, the disk or the store. */
    private boolean recover(RuntimeException e, List<Item> items, StoreConfig config) {
        if (!(e instanceof Failure failure) || failure.type() != Failure.Type.FULL) {
            if (items.removeIf(this::failsToBeRead)) {
                return true;
            }
            throw e instanceof Failure ? e : context.store().folder().unusable(e);
        }
        mostFiles = 1;
        if (items.size() == 1) {
            room.noteFailedWrite(items.get(0).file.size, config);
        }
        return items.size() > 1;
    }

    private boolean failsToBeRead(Item item) {
        try (InputStream in = item.move.file().open()) {
            in.transferTo(OutputStream.nullOutputStream());
            item.move.file().checkUnchanged();
            return false;
        } catch (IOException | UncheckedIOException e) {
            backlog.setAside(item.file, Backlog.unreadable(e));
        } catch (Failure changed) {
            backlog.watchAgain(item.file);
        }
        return true;
    }

    private void finish(List<Item> stored) {
        if (stored.isEmpty()) {
            return;
        }
        Map<Moves.Move, Candidate> files = new HashMap<>();
        stored.forEach(item -> files.put(item.move, item.file));
        List<Moves.Move> moves = stored.stream().map(Item::move).toList();
        for (Moves.Unfinished left : new Moves(context.store()).finish(moves)) {
            Candidate file = requireNonNull(files.remove(left.move()));
            IOException error = left.error();
            if (error == null) {
                backlog.watchAgain(file);
            } else {
                backlog.setAside(
                        file, "is stored and will not be sent twice, but cannot be removed: " + Failure.cause(error));
            }
        }
        files.values().forEach(backlog::remove);
    }
}
