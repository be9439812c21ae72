package outbox.cli.args;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Stack;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * An option. Instances are constants, and are told apart by identity. They become picocli's model by hand, because its
 * annotations would be read by reflection at every start.
 */
public final class Flag {
    public static final Flag STORE = valued(
            "--store",
            "DIR",
            "The store. Else $OUTBOX_STORE, else $XDG_STATE_HOME/outbox, else ~/.local/state/outbox.");
    public static final Flag HELP = plain("-h --help", "Show this help.");
    public static final Flag VERSION = plain("-V --version", "Show the version.");
    public static final Flag JSON = plain("--json", "Print one JSON object per line.");
    public static final Flag REVEAL = plain("--reveal", "Do not mask secrets.");
    public static final Flag KIND = valued("--kind", "KIND", "Only this kind. Repeat it for several.");

    /** Takes the place of a value that was left out, for the one flag that allows it. */
    public static final String OMITTED = "\0";

    private final String[] names;
    private final @Nullable String label;
    private final String help;
    private final List<String> choices;
    private final boolean lastWins;

    private Flag(String names, @Nullable String label, String help, List<String> choices) {
        this(names, label, help, choices, false);
    }

    private Flag(String names, @Nullable String label, String help, List<String> choices, boolean lastWins) {
        this.lastWins = lastWins;
        this.names = names.split(" ", -1);
        this.label = label;
        this.help = help;
        this.choices = choices;
    }

    /** The index of the first word that is not part of a {@code --store}, or else the number of words. */
    public static int firstAfterStore(List<String> words) {
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).equals("--store")) {
                i++;
            } else if (!words.get(i).startsWith("--store=")) {
                return i;
            }
        }
        return words.size();
    }

    /** One without a value. The names are separated by spaces, the main one last. */
    public static Flag plain(String names, String help) {
        return new Flag(names, null, help, List.of());
    }

    /** It takes a value for each word of {@code label}. */
    public static Flag valued(String names, String label, String help) {
        return new Flag(names, label, help, List.of());
    }

    public static Flag choice(String names, String label, String help, String choices) {
        return new Flag(names, label, help, List.of(choices.split(" ", -1)));
    }

    /** One that help leaves out. A null {@code label} means that it takes no value. */
    public static Flag unlisted(String names, @Nullable String label) {
        return new Flag(names, label, "", List.of());
    }

    /** The same option by curl's rule: a later value takes the place of an earlier one. */
    public Flag whereLastWins() {
        return new Flag(String.join(" ", names), label, help, choices, true);
    }

    boolean lastWins() {
        return lastWins;
    }

    public List<String> names() {
        return List.of(names);
    }

    public boolean takesValue() {
        return label != null;
    }

    public List<String> choices() {
        return choices;
    }

    public String help() {
        return help;
    }

    /** Whether any of {@code words} could name it. */
    public boolean mayBeIn(List<String> words) {
        for (String name : names) {
            for (String word : words) {
                if (word.startsWith(name)
                        || (name.length() == 2
                                && word.startsWith("-")
                                && !word.startsWith("--")
                                && word.indexOf(name.charAt(1)) > 0)) {
                    return true;
                }
            }
        }
        return false;
    }

    public String name() {
        return names[names.length - 1];
    }

    /** {@code values} is told of each value, in the order of the command line. */
    public OptionSpec toOption(BiConsumer<Flag, String> values) {
        OptionSpec.Builder option =
                OptionSpec.builder(names).description(help.replace("%", "%%")).userObject(this);
        if (label == null) {
            return option.type(boolean.class).arity("0").build();
        }
        return option.type(String.class)
                .arity("1")
                .paramLabel(label)
                .completionCandidates(choices.isEmpty() ? null : choices)
                .parameterConsumer(new Taker(values))
                .build();
    }

    /** The JVM will not archive a lambda for one of picocli's interfaces, and a record's hashCode is slow to link. */
    private final class Taker implements CommandLine.IParameterConsumer {
        private final BiConsumer<Flag, String> values;

        Taker(BiConsumer<Flag, String> values) {
            this.values = values;
        }

        /** As in curl, a value may begin with a dash. Only another long option is taken for a forgotten value. */
        @Override
        public void consumeParameters(Stack<String> rest, CommandLine.Model.ArgSpec option, CommandSpec command) {
            for (int left = requireNonNull(label).split(" ", -1).length; left > 0; left--) {
                boolean omitted = rest.isEmpty()
                        || (rest.peek().startsWith("--") && command.optionsMap().containsKey(rest.peek()));
                values.accept(Flag.this, omitted ? OMITTED : rest.pop());
            }
        }
    }
}
