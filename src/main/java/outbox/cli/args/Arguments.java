package outbox.cli.args;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/**
 * A command line, parsed. An option that is read for one value is refused if it was given two, unless it is one of
 * curl's, where the last counts.
 */
public final class Arguments {
    public record Given(Flag flag, String value) {}

    private final List<Given> given;
    private final List<String> operands;

    public Arguments(List<Given> given, List<String> operands) {
        this.given = given;
        this.operands = operands;
    }

    public List<Given> given() {
        return given;
    }

    public List<String> operands() {
        return operands;
    }

    /** Every use of any of {@code flags}, in order. */
    public List<Given> all(Flag... flags) {
        List<Given> found = new ArrayList<>();
        for (Given one : given) {
            if (Arrays.asList(flags).contains(one.flag)) {
                found.add(one);
            }
        }
        return found;
    }

    public boolean has(Flag... flags) {
        return !all(flags).isEmpty();
    }

    public @Nullable String text(Flag flag) {
        if (!flag.lastWins() && texts(flag).size() > 1) {
            throw Failure.usage(flag.name() + " was given different values, and takes only one here");
        }
        List<Given> uses = all(flag);
        return uses.isEmpty() ? null : uses.get(uses.size() - 1).value;
    }

    public String text(Flag flag, String otherwise) {
        return requireNonNullElse(text(flag), otherwise);
    }

    public <T> T value(Flag flag, Function<String, T> parser, T otherwise) {
        return requireNonNullElse(value(flag, parser), otherwise);
    }

    public <T> @Nullable T value(Flag flag, Function<String, T> parser) {
        String text = text(flag);
        return text == null ? null : parse(flag, text, parser);
    }

    /** Every value of an option that may be repeated, in order. */
    public Set<String> texts(Flag flag) {
        Set<String> texts = new LinkedHashSet<>();
        for (Given use : all(flag)) {
            texts.add(use.value);
        }
        return texts;
    }

    public <T> Set<T> values(Flag flag, Function<String, T> parser) {
        Set<T> values = new LinkedHashSet<>();
        for (String text : texts(flag)) {
            values.add(parse(flag, text, parser));
        }
        return values;
    }

    /** Refuses {@code flag} together with any of {@code others}. */
    public void exclude(Flag flag, Flag... others) {
        if (has(flag) && has(others)) {
            throw Failure.usage(
                    flag.name() + " cannot go with " + all(others).get(0).flag.name());
        }
    }

    public void require(Flag flag, Flag needed) {
        if (has(flag) && !has(needed)) {
            throw Failure.usage(flag.name() + " needs " + needed.name());
        }
    }

    private static <T> T parse(Flag flag, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (Failure e) {
            throw Failure.usage(flag.name() + ": " + e.sentence());
        }
    }
}
