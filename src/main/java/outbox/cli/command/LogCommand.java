package outbox.cli.command;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import outbox.body.JsonObject;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Terminal;
import outbox.log.Entry;
import outbox.util.Durations;
import outbox.util.Times;

final class LogCommand implements Command {
    private static final Flag SINCE =
            Flag.valued("--since", "TIME", "Only from this date or time on, or from this long ago, as in 12h.");
    private static final Flag UNTIL =
            Flag.valued("--until", "TIME", "Only up to this time, the end of this date, or this long ago.");

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "List what happened: outages, parkings, drops, refusals and operators' commands.",
                List.of("outbox log --since 12h", "outbox log --kind orders --json"),
                "The oldest comes first. Repeats share an entry, which has their count and the detail of the last. A time is local unless it names a zone.",
                List.of(SINCE, UNTIL, Flag.KIND, Flag.JSON));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        Instant now = session.now();
        Instant since = arguments.value(SINCE, text -> time(text, now, Times::first), Instant.MIN);
        Instant until = arguments.value(UNTIL, text -> time(text, now, Times::last), Instant.MAX);
        Set<String> kinds = arguments.texts(Flag.KIND);
        session.noteIfNoStore();
        KindNames.noteUnknown(session, kinds);
        List<Entry> entries = session.log.entries().stream()
                .filter(entry -> kinds.isEmpty() || kinds.contains(entry.kind()))
                .filter(entry -> entry.overlaps(since, until))
                .toList();
        if (arguments.has(Flag.JSON)) {
            entries.forEach(entry -> session.out.line(json(entry).toString()));
        } else {
            print(entries, session.out);
        }
        return Exit.OK;
    }

    /** Only a date has a dash. */
    private static Instant time(String text, Instant now, Function<String, Instant> ofDate) {
        return text.contains("-") ? ofDate.apply(text) : now.minus(Durations.parse(text));
    }

    private static JsonObject json(Entry entry) {
        return new JsonObject()
                .put("at", entry.at())
                .put("event", entry.topic().label())
                .put("kind", entry.kind().isEmpty() ? null : entry.kind())
                .put("count", entry.count())
                .put("detail", entry.detail())
                .put("until", entry.lasts() ? null : entry.lastAt());
    }

    /** No table, since that would cut the detail short on a terminal. */
    private static void print(List<Entry> entries, Output out) {
        int eventWidth = 0;
        for (Entry entry : entries) {
            eventWidth = Math.max(eventWidth, entry.topic().label().length());
        }
        for (Entry entry : entries) {
            String kind = entry.kind().isEmpty() ? "-" : entry.kind();
            out.sentence(seconds(entry.at()) + "  " + Terminal.pad(entry.topic().label(), eventWidth) + "  " + kind
                    + "  " + entry.count() + "  " + entry.detail() + end(entry));
        }
    }

    private static String end(Entry entry) {
        if (entry.lasts()) {
            return " (not seen to end)";
        }
        return seconds(entry.lastAt()).equals(seconds(entry.at())) ? "" : " (until " + seconds(entry.lastAt()) + ")";
    }

    private static Instant seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }
}
