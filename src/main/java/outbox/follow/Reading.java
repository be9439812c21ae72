package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.LineBatch;
import outbox.intake.LinePlace;
import outbox.model.Event;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.source.SourceContext;
import outbox.store.tables.Transaction;

/** Stores the next lines of one kind's files, each lot in the commit that moves its bookmark. */
final class Reading implements AutoCloseable {
    /** @param failure why the file could not be read any further; null if it could */
    record Result(
            Bookmark bookmark,
            LineBatch.Taken taken,
            @Nullable IOException failure) {
        /** All that is left is a line without its end. */
        boolean isUnended() {
            return taken.isAtEnd() && !bookmark.finished();
        }
    }

    static final int MOST_OFFERED = 2000;
    private static final int FEWEST_OFFERED = 16;

    private final SourceContext context;
    private final String kind;
    private final boolean header;

    /** It stays open while it has more, since a compressed file would have to be unpacked from its start again. */
    private @Nullable FileBytes open;

    /** Null until it is needed. The answer costs a scan of all processes, and a file may wait for room for days. */
    private @Nullable Boolean openMayHaveBeenCut;

    /** At a cap, a look reads little more than fitted the last time. */
    private int most = MOST_OFFERED;

    Reading(SourceContext context, String kind, boolean header) {
        this.header = header;
        this.context = context;
        this.kind = kind;
    }

    /** If it commits, {@code changes} are written too. */
    Result storeNext(Bookmark bookmark, Survey survey, StoreConfig config, Changes changes) throws IOException {
        Result result = store(bookmark, bookmark.file().isCompressed(), config, changes);
        if (result.isUnended()
                && Writers.haveLeft(bookmark, survey)
                && Writers.areDoneWith(bookmark.file(), context.clock().now())) {
            return store(result.bookmark(), true, config, changes);
        }
        return result;
    }

    private Result store(Bookmark bookmark, boolean isWhole, StoreConfig config, Changes changes) throws IOException {
        FileBytes bytes = open(bookmark.file());
        if (bookmark.position() == 0 && Arrays.equals(bytes.read(0, 1), new byte[1])) {
            // startOf asks the store for a rotation that this look may just have found.
            commit(changes);
        }
        if (!bytes.holds(bookmark)) {
            changes.save(bookmark.inDoubt());
            commit(changes);
            throw new Moved();
        }
        try (LineBatch batch = new LineBatch(context.intake(), config, options(config))) {
            IOException failure = null;
            try {
                batch.read(restOf(bytes, bookmark, isWhole), header, most);
            } catch (IOException e) {
                failure = e;
            }
            boolean hasMoved = batch.all().place().offset() > bookmark.position();
            if (!hasMoved && !(isWhole && batch.all().isAtEnd())) {
                return new Result(bookmark, batch.all(), failure);
            }
            bytes.sync();
            AtomicReference<Bookmark> moved = new AtomicReference<>(bookmark);
            LineBatch.Taken taken = batch.store((transaction, reached) -> {
                changes.write(transaction);
                moved.set(advance(bookmark, bytes, reached, isWhole));
                save(transaction, bookmark, requireNonNull(moved.get()), reached.losses());
            });
            changes.clear();
            most = Math.min(MOST_OFFERED, 2 * (taken.lacksRoom() ? taken.count() : most) + FEWEST_OFFERED);
            return new Result(requireNonNull(moved.get()), taken, failure);
        }
    }

    void commit(Changes changes) {
        if (!changes.isEmpty()) {
            context.store().admit(transaction -> {
                changes.write(transaction);
                return true;
            });
            changes.clear();
        }
    }

    /** A file that is held open keeps its disk from being unmounted, and its room from being freed. */
    @Override
    public void close() {
        if (open != null) {
            open.close();
            open = null;
            openMayHaveBeenCut = null;
        }
    }

    private FileBytes open(Sighting file) throws IOException {
        if (open == null || !open.file().equals(file)) {
            close();
            open = FileBytes.open(file);
        }
        return open;
    }

    /** A line without its end is not even read, since a long one would be copied to the store's disk at each look. */
    private LineBatch.Rest restOf(FileBytes bytes, Bookmark bookmark, boolean isWhole) throws IOException {
        long end = isWhole ? Long.MAX_VALUE : bytes.endOfLines(bookmark.position());
        LinePlace from = bookmark.position() == 0 && end > 0 ? startOf(bytes) : bookmark.place();
        return new LineBatch.Rest(
                bookmark.file().path().toString(),
                Body.of(bytes.read(0, 2)),
                bytes.stream(from.offset(), end),
                from,
                isWhole,
                isWhole && mayHaveBeenCut(bytes.file()));
    }

    private boolean mayHaveBeenCut(Sighting file) throws IOException {
        if (openMayHaveBeenCut == null) {
            openMayHaveBeenCut = Writers.mayHaveBeenCut(file);
        }
        return openMayHaveBeenCut;
    }

    /**
     * After copytruncate, a writer without O_APPEND goes on at its old offset. The NULs before that stand for what the
     * copy holds, so they are no gap.
     */
    private LinePlace startOf(FileBytes bytes) throws IOException {
        long zeros = bytes.leadingZeros();
        Path family = bytes.file().family();
        boolean isInCopy = zeros > 0
                && context.store()
                        .read(transaction -> new Bookmarks(transaction, kind).hasRotatedFileEndingAt(family, zeros));
        return isInCopy ? new LinePlace(zeros, LinePlace.START.line(), LinePlace.START.context()) : LinePlace.START;
    }

    private static Bookmark advance(Bookmark from, FileBytes bytes, LineBatch.Taken taken, boolean isWhole) {
        LinePlace place = taken.place();
        try {
            long fingerprint = place.offset() == 0
                    ? from.fingerprint()
                    : bytes.fingerprint(place.offset()).orElseThrow(Moved::new);
            // It may have been cut, and have grown again, while it was read.
            if (!from.file().isCompressed() && !bytes.holds(from)) {
                throw new Moved();
            }
            return from.movedTo(
                    place,
                    fingerprint,
                    taken.isAtEnd() && (isWhole || place.offset() >= from.file().size()));
        } catch (IOException e) {
            throw new Moved();
        }
    }

    private void save(Transaction transaction, Bookmark from, Bookmark to, List<String> losses) {
        Bookmarks table = new Bookmarks(transaction, kind);
        // A salvage since the bookmark was loaded may have lost the last lines that were stored.
        if (table.positionOf(from.id()) != from.position()) {
            throw new Moved();
        }
        if (!to.equals(from)) {
            table.save(to);
        }
        for (String loss : losses) {
            transaction.events().add(new Event.Gap(from.file().path().toString(), kind, loss));
        }
    }

    /** Lines never push older ones out, whatever {@code overflow} says, since they can wait in their file. */
    private EnqueueOptions options(StoreConfig config) {
        KindConfig given = config.of(kind);
        KindConfig waiting = given.with(given.quota().refusing());

        Headers type = Headers.of(List.of(Header.implied(Header.CONTENT_TYPE, "text/plain")));
        StoreConfig own = new StoreConfig(config.maxSize(), config.defaults(), Map.of(kind, waiting));
        return EnqueueOptions.of(own, kind, "", new Content("POST", "", type, null), null);
    }
}
