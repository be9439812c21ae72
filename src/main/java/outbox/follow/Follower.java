package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.source.Hold;
import outbox.source.Look;
import outbox.source.SourceContext;
import outbox.util.Failure;

/** Follows one kind's pattern. Between looks it keeps only what saves work; the store has all that matters. */
final class Follower implements AutoCloseable {
    /** Not every change shows in a stat, such as a disk that works again. */
    private static final Duration LOOK_CLOSELY_EVERY = Duration.ofMinutes(1);

    /** How often one look begins again because files moved under it. */
    private static final int TRIES = 3;

    /** The last look, which holds for as long as its survey does. {@code until} is an uptime. */
    private record Idle(Survey survey, Look look, Duration until) {}

    private final SourceContext context;
    private final String kind;
    private final FollowSetting setting;
    private final Listings listings;
    private final Reading reading;
    private @Nullable Idle idle;
    private Look last = Look.NOTHING;

    Follower(SourceContext context, String kind, FollowSetting setting) {
        this.context = context;
        this.kind = kind;
        this.setting = setting;
        listings = new Listings(context.clock());
        reading = new Reading(context, kind, setting.header());
    }

    FollowSetting setting() {
        return setting;
    }

    Look look(StoreConfig config) {
        if (idle != null
                && !context.clock().hasReached(idle.until())
                && idle.survey().isCurrent()) {
            return idle.look();
        }
        idle = null;
        for (int tries = 0; tries < TRIES; tries++) {
            try {
                last = lookClosely(config);
                return last;
            } catch (Moved e) {
                listings.forget();
                reading.close();
            }
        }
        return new Look(false, last.holds(), last.faults());
    }

    @Override
    public void close() {
        reading.close();
    }

    private Look lookClosely(StoreConfig config) {
        String pattern = setting.pattern().toString();
        Bookmarks.Stored stored = context.store().read(transaction -> new Bookmarks(transaction, kind).load(pattern));
        Survey survey = survey(stored, listings);
        Matching.Result matched =
                new Matching(survey, stored, pattern, context.clock().now()).run();
        // In the middle of a rotation, a file may have been seen twice or not at all.
        if (!matched.onlyGrew()
                && !survey(stored, new Listings(context.clock())).continues(survey)) {
            throw new Moved();
        }
        Changes changes = new Changes(kind, stored.all(), matched.bookmarks());
        matched.gaps().forEach(changes::gap);
        if (!stored.hasStarted() && !survey.isBlind()) {
            changes.start(pattern);
            warnIfSalvaged(changes);
        }
        Map<Path, String> troubles = new TreeMap<>(survey.troubles());
        troubles.putAll(matched.troubles());
        Progress progress = read(oldestFirst(matched.present(), survey), survey, config, changes, troubles);
        commit(changes, progress);
        List<Hold> holds = progress == Progress.NO_ROOM ? List.of(new Hold(kind, setting.pattern(), 0)) : List.of();
        Look look = new Look(progress == Progress.MORE, holds, faultsOf(troubles));
        if (!look.hasMore() && !look.lacksRoom()) {
            reading.close();
        }
        if (progress == Progress.DONE) {
            idle = new Idle(survey, look, context.clock().uptime().plus(LOOK_CLOSELY_EVERY));
        }
        return look;
    }

    private void commit(Changes changes, Progress progress) {
        try {
            reading.commit(changes);
        } catch (Failure e) {
            // The hold says that the disk is full, and the next look finds the same changes.
            if (e.type() != Failure.Type.FULL || progress != Progress.NO_ROOM) {
                throw e;
            }
        }
    }

    private enum Progress {
        DONE,
        MORE,
        NO_ROOM,
        /** A file must be tried again, even if no stat of it changes. */
        WAITING
    }

    private Progress read(
            List<Bookmark> unread, Survey survey, StoreConfig config, Changes changes, Map<Path, String> troubles) {
        Progress progress = Progress.DONE;
        int count = 0;
        for (Bookmark bookmark : unread) {
            if (count >= Reading.MOST_OFFERED) {
                return Progress.MORE;
            }
            try {
                Reading.Result result = reading.storeNext(bookmark, survey, config, changes);
                count += result.taken().count();
                if (result.taken().count() > 0) {
                    context.wakeRunner().run();
                }
                if (result.taken().lacksRoom()) {
                    return Progress.NO_ROOM;
                }
                if (result.failure() != null) {
                    throw result.failure();
                }
                if (!result.taken().isAtEnd()) {
                    return Progress.MORE;
                }
                if (result.isUnended() && Writers.haveLeft(bookmark, survey)) {
                    progress = Progress.WAITING;
                }
            } catch (IOException e) {
                troubles.put(bookmark.file().path(), Inspection.cannotRead(e));
                reading.close();
            } catch (Failure e) {
                if (e.type() != Failure.Type.FULL) {
                    throw e;
                }
                return Progress.NO_ROOM;
            }
        }
        return progress;
    }

    /** The family with the oldest unread file goes first, and within it the generations go in turn. */
    private static List<Bookmark> oldestFirst(List<Bookmark> bookmarks, Survey survey) {
        List<Bookmark> unread = new ArrayList<>(
                bookmarks.stream().filter(Bookmark::hasMoreToRead).toList());
        Map<Path, Long> oldest = new HashMap<>();
        unread.forEach(bookmark ->
                oldest.merge(bookmark.file().family(), bookmark.file().modified(), Math::min));
        unread.sort(Comparator.comparingLong((Bookmark bookmark) ->
                        requireNonNull(oldest.get(bookmark.file().family())))
                .thenComparing(bookmark -> bookmark.file().family())
                .thenComparing(bookmark -> bookmark.role() == Bookmark.Role.LIVE)
                .thenComparingInt(bookmark -> survey.rotated().indexOf(bookmark.file())));
        return unread;
    }

    /** A store that has lost all of a kind's bookmarks looks like one that never had any. */
    private void warnIfSalvaged(Changes changes) {
        if (!context.store().damagedFiles().isEmpty()) {
            changes.gap(
                    setting.pattern(),
                    "the store was salvaged, and may have lost how far these files were read. A file without a position"
                            + " is read from its start, so lines may repeat. Files that were rotated before now may be left out.");
        }
    }

    private List<Event.Fault> faultsOf(Map<Path, String> troubles) {
        List<Event.Fault> found = new ArrayList<>();
        troubles.forEach((path, why) -> found.add(new Event.Fault(path.toString(), kind, why)));
        return found;
    }

    private Survey survey(Bookmarks.Stored stored, Listings from) {
        Path store = context.store().folder().path();
        try {
            store = store.toRealPath();
        } catch (IOException notMadeYet) {
            // Then no file is inside it.
        }
        return Survey.take(setting.pattern(), store, stored.all(), from);
    }
}
