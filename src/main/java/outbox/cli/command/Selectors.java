package outbox.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import outbox.admin.ParkedGroups;
import outbox.admin.Selection;
import outbox.body.Text;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CurlData;
import outbox.cli.session.Session;
import outbox.model.ErrorGroup;
import outbox.model.Filter;
import outbox.model.Reason;
import outbox.model.State;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Numbers;
import outbox.util.Times;

/** The flags that choose operations, for listings and for changes. */
final class Selectors {
    static final Flag STATE = state("pending in_flight parked delivered all");
    static final Flag UNFINISHED_STATE = state("pending in_flight parked all");
    static final Flag CHANGED_STATE = state("pending parked");
    static final Flag KEPT_STATE = state("pending parked delivered");
    static final Flag ALL = Flag.plain("--all", "Every one that the filters leave.");
    static final Flag DRY_RUN = Flag.plain("-n --dry-run", "List what would change, and change nothing.");

    private static final Flag GROUP = Flag.valued("--group", "GROUP", "Only this group.");
    private static final Flag REASON = Flag.choice(
            "--reason",
            "REASON",
            "Only those parked as rejected, exhausted, expired, invalid, uncertain, superseded or orphaned.",
            "rejected exhausted expired invalid uncertain superseded orphaned");
    private static final Flag STATUS = Flag.valued("--status", "CODE", "Only those whose last status was this.");
    private static final Flag LIKE =
            Flag.valued("--like", "ID", "Only those parked with the same error as this one, as status groups them.");
    private static final Flag MATCH =
            Flag.valued("--match", "TEXT", "Only those with this plain text in their last error or their URL.");
    private static final Flag OLDER =
            Flag.valued("--older-than", "DURATION", "Only those last tried, or else enqueued, longer ago than this.");
    private static final Flag NEWER =
            Flag.valued("--newer-than", "DURATION", "Only those last tried, or else enqueued, since then.");

    private static final Flag SINCE = Flag.valued(
            "--since", "TIME", "As --newer-than, from a date or a time. It is local unless it names a zone.");
    private static final Flag UNTIL =
            Flag.valued("--until", "TIME", "As --older-than, up to a time, or to the end of a date.");

    private Selectors() {}

    private static Flag state(String choices) {
        return Flag.choice(
                "--state", "STATE", "Only those in this state: " + choices.replace(" ", ", ") + ".", choices);
    }

    static List<Flag> with(Flag... own) {
        List<Flag> flags = new ArrayList<>(List.of(own));
        flags.addAll(List.of(Flag.KIND, GROUP, REASON, STATUS, LIKE, MATCH, OLDER, NEWER, SINCE, UNTIL));
        return flags;
    }

    /** @param usual the states meant where --state is not given */
    static Filter filter(Arguments arguments, Set<State> usual, Session session) {
        Instant now = session.now();
        Set<State> states = states(arguments);
        arguments.exclude(SINCE, NEWER);
        arguments.exclude(UNTIL, OLDER);
        KindNames.noteUnknown(session, arguments.texts(Flag.KIND));
        return new Filter(
                states.isEmpty() ? usual : states,
                arguments.texts(Flag.KIND),
                arguments.texts(GROUP),
                arguments.values(REASON, text -> Labels.parse(Reason.values(), text)),
                arguments.values(STATUS, Numbers::positive),
                arguments.has(UNTIL)
                        ? arguments.value(UNTIL, Times::last)
                        : arguments.value(OLDER, text -> now.minus(Durations.parse(text))),
                arguments.has(SINCE)
                        ? arguments.value(SINCE, text -> Times.first(text).minusMillis(1))
                        : arguments.value(NEWER, text -> now.minus(Durations.parse(text))),
                search(arguments, session));
    }

    private static Filter.Search search(Arguments arguments, Session session) {
        Set<String> texts = arguments.texts(MATCH);
        if (texts.contains("")) {
            // An unset variable in a script would otherwise select everything.
            throw Failure.usage("--match is empty");
        }
        Set<ErrorGroup> errors = new HashSet<>();
        for (String example : arguments.texts(LIKE)) {
            errors.add(ParkedGroups.like(session.store, id(example)));
        }
        return new Filter.Search(errors, texts, texts.isEmpty() ? Map.of() : new KindUrls(session).written());
    }

    private static Set<State> states(Arguments arguments) {
        Flag flag = stateFlag(arguments);
        Set<State> states = new HashSet<>();
        for (Set<State> named : arguments.values(flag, text -> statesNamed(text, flag.choices()))) {
            states.addAll(named);
        }
        return states;
    }

    private static Set<State> statesNamed(String text, List<String> choices) {
        String label = text.toLowerCase(Locale.ROOT).replace('-', '_');
        if (!choices.contains(label)) {
            throw Failure.data("\"" + text + "\" is not one of " + String.join(", ", choices));
        }
        return label.equals("all") ? Set.of(State.values()) : Set.of(Labels.parse(State.values(), label));
    }

    /** Ids, "-" for ids on stdin, --all, or filters. */
    static Selection selection(Arguments arguments, Set<State> usual, Session session) {
        Filter filter = filter(arguments, usual, session);
        boolean filtered =
                arguments.has(ALL, Flag.KIND, GROUP, REASON, STATUS, LIKE, MATCH, OLDER, NEWER, SINCE, UNTIL);
        if (arguments.operands().isEmpty()) {
            if (!filtered && !arguments.has(stateFlag(arguments))) {
                throw Failure.usage("say which operations: ids, - for ids on stdin, --all, or a filter such as --kind");
            }

            return Selection.of(filter);
        }
        if (filtered) {
            throw Failure.usage("give either ids or filters, not both");
        }
        SortedSet<Long> ids = new TreeSet<>();
        for (String operand : arguments.operands()) {
            if (operand.equals("-")) {
                readIds(session.host.in(), ids);
            } else {
                ids.add(id(operand));
            }
        }
        return new Selection(ids, filter);
    }

    /** For {@link outbox.admin.Controls}: the kinds that were given, or else the empty kind, which stands for all. */
    static Set<String> kindsOrAll(Arguments arguments) {
        Set<String> kinds = arguments.texts(Flag.KIND);
        if (kinds.contains("")) {
            throw Failure.usage("--kind is empty");
        }
        return kinds.isEmpty() ? Set.of("") : kinds;
    }

    static long id(String word) {
        String digits = word.startsWith("#") ? word.substring(1) : word;
        if (!Numbers.isDigits(digits) || digits.length() > 18) {
            throw Failure.usage("\"" + Text.shorten(word, 40) + "\" is not an id; nothing was changed");
        }
        return Long.parseLong(digits);
    }

    /** Each command has its own, with the states that it takes. */
    private static Flag stateFlag(Arguments arguments) {
        List<Arguments.Given> given = arguments.all(STATE, UNFINISHED_STATE, CHANGED_STATE, KEPT_STATE);
        return given.isEmpty() ? STATE : given.get(0).flag();
    }

    private static void readIds(InputStream in, Set<Long> ids) {
        Reader reader = new BufferedReader(new InputStreamReader(in, UTF_8));
        StringBuilder word = new StringBuilder();
        try {
            for (int c = 0; c >= 0; ) {
                c = reader.read();
                if (c >= 0 && !Character.isWhitespace(c) && c != 0xfeff && word.length() < 64) {
                    word.append((char) c);
                } else if (!word.isEmpty()) {
                    ids.add(id(word.toString()));
                    word.setLength(0);
                }
            }
        } catch (IOException e) {
            throw CurlData.unreadable("-", e);
        } catch (Failure e) {
            throw Failure.data("on stdin, " + e.sentence());
        }
    }
}
