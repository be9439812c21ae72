package outbox.cli.curl;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.ProcessContext;
import outbox.util.Failure;
import outbox.util.Suggestions;

/**
 * Reads a command line as curl does: short options in bundles, long ones cut short or turned off by {@code --no-}, and
 * more of them from files. URLs become uses of {@code --url}, so that they keep their place.
 */
public final class CurlGrammar {
    private static final int DEEPEST = 10;
    private static final String NO = "--no-";
    private static final String EXPAND = "--expand-";

    private final List<Flag> flags;
    private final ProcessContext host;
    private final List<Arguments.Given> given = new ArrayList<>();
    private final List<String> forCurl = new ArrayList<>();
    private final List<String> passedOver = new ArrayList<>();
    private int depth;
    private boolean inCurlrc;
    private boolean suitsCurl = true;

    /**
     * A command line, as outbox and as curl are to get it.
     *
     * @param forCurl the words of the command line, without outbox's own options
     * @param suitsCurl false if a {@code -K} file has one of outbox's options, for which curl would refuse the file
     * @param passedOver what is wrong with the lines of .curlrc that were left out
     */
    public record Parsed(Arguments arguments, List<String> forCurl, boolean suitsCurl, List<String> passedOver) {}

    private CurlGrammar(List<Flag> flags, ProcessContext host) {
        this.flags = flags;
        this.host = host;
    }

    public static Parsed parse(List<String> words, List<Flag> flags, ProcessContext host) {
        CurlGrammar grammar = new CurlGrammar(flags, host);
        String first =
                words.stream().skip(Flag.firstAfterStore(words)).findFirst().orElse("");

        if (!first.startsWith("-q") && !first.equals("--disable")) {
            grammar.readCurlrc();
        }
        grammar.read(words);
        return new Parsed(
                new Arguments(grammar.given, List.of()), grammar.forCurl, grammar.suitsCurl, grammar.passedOver);
    }

    /** For the commands with a grammar of their own: puts what each {@code -K} names in its place. */
    public static Arguments withConfigs(Arguments arguments, List<Flag> flags, ProcessContext host) {
        if (!arguments.has(CurlOptions.CONFIG)) {
            return arguments;
        }
        CurlGrammar grammar = new CurlGrammar(flags, host);
        arguments.given().forEach(one -> grammar.take(one.flag(), one.value()));
        return new Arguments(grammar.given, arguments.operands());
    }

    /** The parts between uses of {@code --next}. Each also gets the options that hold for the whole command line. */
    public static List<Arguments> parts(Arguments arguments) {
        List<Arguments.Given> global = arguments.all(CurlOptions.SILENT, CurlOptions.SHOW_ERROR, CurlOptions.VERBOSE);
        List<Arguments> parts = new ArrayList<>();
        List<Arguments.Given> part = new ArrayList<>(global);
        for (Arguments.Given one : arguments.given()) {
            if (one.flag().equals(CurlOptions.NEXT)) {
                parts.add(new Arguments(part, List.of()));
                part = new ArrayList<>(global);
            } else {
                part.add(one);
            }
        }
        parts.add(new Arguments(part, List.of()));
        return parts;
    }

    private void read(List<String> words) {
        Deque<String> rest = new ArrayDeque<>(words);
        boolean options = true;
        while (!rest.isEmpty()) {
            int start = words.size() - rest.size();
            String word = rest.remove();
            boolean own = false;
            if (!options || !word.startsWith("-") || word.equals("-")) {
                take(CurlOptions.URL, word);
            } else if (word.equals("--")) {
                options = false;
            } else if (word.startsWith("--")) {
                own = readLong(word, rest);
            } else {
                readBundle(word, rest);
            }
            if (depth > 0 && own && !inCurlrc) {
                suitsCurl = false;
            }
            if (depth == 0 && !own) {
                forCurl.addAll(words.subList(start, words.size() - rest.size()));
            }
        }
    }

    /** Says whether the option is one of outbox's own. */
    private boolean readLong(String word, Deque<String> rest) {
        if (word.startsWith(EXPAND)) {
            // The option itself still tells a write from a question.
            take(CurlOptions.VARIABLE, "");
            return readLong("--" + word.substring(EXPAND.length()), rest);
        }
        String[] parts = word.split("=", 2);
        String name = parts[0];
        String stem = wholeStem(name);
        boolean negated = name.startsWith(NO);
        Flag flag = find((negated ? NO : "--") + stem);
        Flag opposite = find((negated ? "--" : NO) + stem);
        if (flag == null && opposite != null && !opposite.takesValue()) {
            if (parts.length > 1) {
                throw Failure.usage(name + " takes no value");
            }
            // What an earlier --next has ended stays as it was.
            int start = given.stream().map(Arguments.Given::flag).toList().lastIndexOf(CurlOptions.NEXT) + 1;
            given.subList(start, given.size()).removeIf(one -> one.flag().equals(opposite));
            return false;
        }
        if (flag == null) {
            take(
                    CurlOptions.UNKNOWN,
                    name + Suggestions.hint(name, flags.stream().map(Flag::name).toList()));
            return false;
        }
        if (parts.length > 1 && !flag.takesValue()) {
            throw Failure.usage(flag.name() + " takes no value");
        }
        if (!flag.takesValue()) {
            take(flag, "");
        } else {
            take(flag, parts.length > 1 ? parts[1] : value(flag, rest));
        }
        return KeepFlags.isOwn(flag);
    }

    private void readBundle(String word, Deque<String> rest) {
        for (int i = 1; i < word.length(); i++) {
            Flag flag = find("-" + word.charAt(i));
            if (flag == null) {
                take(CurlOptions.UNKNOWN, "-" + word.charAt(i));
                return;
            }
            if (flag.takesValue()) {
                take(flag, i + 1 < word.length() ? word.substring(i + 1) : value(flag, rest));
                return;
            }
            take(flag, "");
        }
    }

    /** As in curl, {@code --no-} is no part of a name, so that {@code --keep} may begin {@code --no-keepalive}. */
    private static String stem(String longName) {
        return longName.substring(longName.startsWith(NO) ? NO.length() : "--".length());
    }

    /** Completes a name that was cut short, and refuses one that could be completed in several ways. */
    private String wholeStem(String typed) {
        String start = stem(typed);
        SortedSet<String> begun = new TreeSet<>();
        for (Flag flag : flags) {
            for (String name : flag.names()) {
                if (name.startsWith("--") && stem(name).startsWith(start)) {
                    begun.add(stem(name));
                }
            }
        }
        if (begun.isEmpty() || begun.contains(start)) {
            return start;
        }
        if (begun.size() > 1) {
            throw Failure.usage("the option " + typed + " is ambiguous: it may be --" + begun.first() + " or --"
                    + begun.last() + ". Write it in full.");
        }
        return begun.first();
    }

    private @Nullable Flag find(String name) {
        for (Flag flag : flags) {
            if (flag.names().contains(name)) {
                return flag;
            }
        }
        return null;
    }

    private static String value(Flag flag, Deque<String> rest) {
        String value = rest.poll();
        if (value == null) {
            throw Failure.usage(flag.name() + " needs a value");
        }
        return value;
    }

    private void take(Flag flag, String value) {
        if (flag.equals(CurlOptions.OUT_NULL)) {
            take(CurlOptions.OUTPUT, "/dev/null");
            return;
        }
        if (inCurlrc && flag.equals(CurlOptions.UNKNOWN)) {
            throw Failure.usage("unknown option " + value);
        }
        if (!flag.equals(CurlOptions.CONFIG)) {
            given.add(new Arguments.Given(flag, value));
            return;
        }
        if (depth == DEEPEST) {
            throw Failure.usage("-K files name one another without end");
        }
        List<String> lines = CurlData.text(value, host).lines().toList();
        depth++;
        for (int i = 0; i < lines.size(); i++) {
            try {
                read(words(lines.get(i).strip()));
            } catch (Failure e) {
                Failure located = e.at(value + ", line " + (i + 1));
                if (!inCurlrc) {
                    throw located;
                }
                // curl too makes the request in spite of such a line.
                passedOver.add(located.sentence());
            }
        }
        depth--;
    }

    private void readCurlrc() {
        for (String place :
                List.of("CURL_HOME/.curlrc", "XDG_CONFIG_HOME/curlrc", "HOME/.curlrc", "HOME/.config/curlrc")) {
            String[] parts = place.split("/", 2);
            String home = host.environment().getOrDefault(parts[0], "");
            if (!home.isEmpty() && Files.isReadable(Path.of(home, parts[1]))) {
                inCurlrc = true;
                take(CurlOptions.CONFIG, home + "/" + parts[1]);
                inCurlrc = false;
                return;
            }
        }
    }

    /** A line is an option, with or without its dashes, and then any value, which may be in double quotes. */
    private static List<String> words(String line) {
        List<String> words = new ArrayList<>();
        if (line.isEmpty() || "#/*".indexOf(line.charAt(0)) >= 0) {
            return words;
        }
        String[] parts = line.split(line.startsWith("-") ? "\\s+" : "[\\s=:]+", 2);
        words.add(line.startsWith("-") ? parts[0] : "--" + parts[0]);
        if (parts.length > 1 && parts[1].startsWith("\"")) {
            StringBuilder value = new StringBuilder();
            for (int i = 1; i < parts[1].length() && parts[1].charAt(i) != '"'; i++) {
                boolean escaped = parts[1].charAt(i) == '\\' && i + 1 < parts[1].length();
                char c = parts[1].charAt(escaped ? ++i : i);
                value.append(escaped && "tnrv".indexOf(c) >= 0 ? "\t\n\r\013".charAt("tnrv".indexOf(c)) : c);
            }
            words.add(value.toString());
        } else if (parts.length > 1 && !parts[1].isEmpty() && !parts[1].startsWith("#")) {
            words.add(parts[1].split("\\s", 2)[0]);
        }
        return words;
    }
}
