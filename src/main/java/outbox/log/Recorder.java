package outbox.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Removal;
import outbox.model.Role;
import outbox.model.Trouble;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;

/** Turns a transaction's events into entries. */
public final class Recorder implements Feature {
    private final Transaction transaction;
    private final Clock clock;
    private final Caller caller;
    /** A commit may park or remove thousands, so a run of repeats is added up before it is stored. */
    private @Nullable Draft pending;

    public Recorder(Transaction transaction, Clock clock, Caller caller) {
        this.transaction = transaction;
        this.clock = clock;
        this.caller = caller;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            // These are all that a plain delivery raises, and it need not load the classes of the others.
            boolean plain = event instanceof Event.Claimed
                    || event instanceof Event.Answered
                    || event instanceof Event.Delivered
                    || event instanceof Event.Reachable
                    || event instanceof Event.ClockRead;
            if (!plain) {
                noteLoss(event);
                noteChange(event);
                noteTrouble(event);
            }
        }
        flush();
    }

    @Override
    public boolean giveWay() {
        return entries().giveWay();
    }

    /** Work that has stopped, has gone, or was never stored. */
    private void noteLoss(Event event) {
        if (event instanceof Event.Parked parked) {
            noteParking(parked.operation(), parked.count());
        } else if (event instanceof Event.Removed removed && removed.removal() == Removal.DROPPED) {
            noteDrop(removed.operation(), removed.count());
        } else if (event instanceof Event.NoticeDropped dropped) {
            add(draftOfDroppedNotices(dropped.kind(), 1));
        } else if (event instanceof Event.Refused refused) {
            String why = refused.failure().sentence();
            add(draft(Topic.REFUSED, refused.kind(), gistOf(why), 1, why));
        } else if (event instanceof Event.NotKept request) {
            String detail = request.method() + " " + withoutQuery(request.url()) + ": " + request.why();
            add(draft(Topic.NOT_KEPT, request.kind(), gistOf(detail), 1, detail));
        } else if (event instanceof Event.Gap gap) {
            // A gap with another cause is no repeat, or it would hide the earlier one.
            String gist = gap.source() + gistOf(gap.why());
            add(draft(Topic.GAP, gap.kind(), gist, 1, gap.source() + ": " + gap.why()));
        } else if (event instanceof Event.SameTime same) {
            String detail = "readings of one series got the same time (last: #" + same.id()
                    + "), so InfluxDB keeps only one of them. " + same.cure();
            add(draft(Topic.SAME_TIME, same.kind(), same.cure(), 1, detail));
        }
    }

    private void noteParking(Operation operation, int count) {
        Reason reason = requireNonNull(operation.delivery().parkedReason());
        String why = Labels.of(reason) + ": "
                + requireNonNullElse(operation.delivery().lastError(), "");
        String gist = operation.delivery().lastStatus() + " " + gistOf(why);
        add(draft(Topic.PARKED, operation.lane().kind(), gist, count, "#" + operation.id() + " " + why));
    }

    private void noteDrop(Operation operation, int count) {
        String kind = operation.lane().kind();
        if (operation.role() == Role.USER) {
            String detail = "#" + operation.id() + " made room, as overflow = \"drop-oldest\" asks";
            add(draft(Topic.DROPPED, kind, "oldest", count, detail));
        } else {
            add(draftOfDroppedNotices(kind, count));
        }
    }

    /** No command prints these itself. */
    private static Draft draftOfDroppedNotices(String kind, int count) {
        return new Draft(Topic.DROPPED, kind, "notice", count, count, "a notice or report was not kept");
    }

    /** What has been done to the store. */
    private void noteChange(Event event) {
        if (event instanceof Event.Commanded command) {
            String detail = "by " + caller.user() + (command.note().isEmpty() ? "" : " (" + command.note() + ")");
            add(draft(Topic.of(command.action()), command.kind(), caller.call(), command.count(), detail));
        } else if (event instanceof Event.Salvaged salvaged) {
            // What was known of the destinations may be lost, and their recovery would then raise no event.
            entries().endTroubles(Subjects.ANY_DESTINATION, clock.now());
            add(draft(Topic.SALVAGED, "", caller.call() + salvaged.report(), 1, salvaged.report()));
        } else if (event instanceof Event.Killed killed) {
            String detail = "`run --watch` was killed, or the power failed; it was last seen at "
                    + killed.lastSeenAt().truncatedTo(ChronoUnit.SECONDS);
            add(draft(Topic.KILLED, "", "", 1, detail));
        }
    }

    /** The start and the end of what lasts. */
    private void noteTrouble(Event event) {
        if (event instanceof Event.Troubled troubled) {
            noteTroubled(troubled.destination(), troubled.trouble(), troubled.why());
        } else if (event instanceof Event.Recovered recovered) {
            end(Subjects.of(recovered.destination()), recovered.destination().name() + " is back");
        } else if (event instanceof Event.Fault fault) {
            String detail = fault.source() + ": " + fault.why();
            begin(
                    Subjects.source(fault.source()),
                    new Draft(Topic.FAULT, fault.kind(), detail, 1, /* unshown= */ 1, detail));
        } else if (event instanceof Event.FaultCleared cleared) {
            end(Subjects.source(cleared.source()), cleared.source() + " works again");
        } else if (event instanceof Event.ConfigRead read) {
            noteConfig(read.fault());
        } else if (event instanceof Event.Overdue overdue) {
            String detail =
                    "work has waited for " + Durations.format(overdue.waited().truncatedTo(ChronoUnit.HOURS));
            begin(Subjects.backlog(overdue.kind()), draft(Topic.OVERDUE, overdue.kind(), "", 1, detail));
        } else if (event instanceof Event.CaughtUp caughtUp) {
            entries().end(Subjects.backlog(caughtUp.kind()), clock.now());
        }
    }

    private void noteTroubled(Destination destination, Trouble trouble, String why) {
        // A dead link is the same whatever its error. Another fault needs another remedy.
        String gist = destination.origin() + (trouble == Trouble.FAULT ? gistOf(why) : "");
        String state = switch (trouble) {
            case FAULT -> " waits for something on this machine: ";
            case OFFLINE -> " is offline: ";
            case OUTAGE -> " is accepting nothing: ";
        };
        begin(
                Subjects.of(destination),
                draft(Topic.of(trouble), destination.kind(), gist, 1, destination.name() + state + why));
    }

    private void noteConfig(@Nullable Failure fault) {
        if (fault == null) {
            end(Subjects.CONFIG, "the config is valid again");
        } else {
            begin(Subjects.CONFIG, draft(Topic.CONFIG, "", fault.sentence(), 1, fault.sentence()));
        }
    }

    /** Work that has no URL is never attempted, so no event tells of it. */
    void noteUrls(Set<String> lacking, Set<String> known) {
        for (String kind : lacking) {
            String detail = KindConfig.lackOfAddress(kind, Folder.CONFIG);
            begin(Subjects.url(kind), draft(Topic.FAULT, kind, "url", 1, detail));
        }
        for (String kind : known) {
            if (!lacking.contains(kind)) {
                end(Subjects.url(kind), kind + " no longer waits for a url");
            }
        }
        flush();
    }

    private void begin(String subject, Draft draft) {
        flush();
        entries().begin(subject, draft, clock.now());
    }

    private void end(String subject, String news) {
        Instant now = clock.now();
        Entry trouble = entries().end(subject, now);
        if (trouble == null) {
            return;
        }
        boolean wasLocal = trouble.topic() == Topic.FAULT || trouble.topic() == Topic.CONFIG;
        Duration lasted = Duration.between(trouble.lastAt(), now).truncatedTo(ChronoUnit.SECONDS);
        String detail = lasted.isNegative() || lasted.isZero() ? news : news + " after " + Durations.format(lasted);
        add(draft(wasLocal ? Topic.CLEARED : Topic.ONLINE, trouble.kind(), Entries.gistOfEnd(trouble.id()), 1, detail));
    }

    private Draft draft(Topic topic, String kind, String gist, long count, String detail) {
        boolean isNews = topic.isNews() && !caller.isShown(topic);
        return new Draft(topic, kind, gist, count, isNews ? count : 0, detail);
    }

    private void add(Draft draft) {
        if (pending != null && pending.isRepeatedBy(draft)) {
            pending = pending.plus(draft);
        } else {
            flush();
            pending = draft;
        }
    }

    private void flush() {
        Draft draft = pending;
        if (draft == null) {
            return;
        }
        pending = null;
        switch (draft.topic()) {
            case PARKED, REFUSED, NOT_KEPT -> entries().addVariant(draft, clock.now());
            case SAME_TIME -> entries().addToldOnce(draft, clock.now());
            default -> entries().add(draft, clock.now());
        }
    }

    private Entries entries() {
        return new Entries(transaction);
    }

    /** Without the ids, sizes and times in which the repeats of one error differ. */
    private static String gistOf(String error) {
        StringBuilder gist = new StringBuilder();
        for (String word : error.split(" ", -1)) {
            if (word.chars().noneMatch(Character::isDigit)) {
                gist.append(word).append(' ');
            }
        }
        return gist.toString();
    }

    /** A query may hold anything, under any name. */
    private static String withoutQuery(String url) {
        return Secrets.maskUrl(Url.withoutQuery(url));
    }
}
