package outbox.util;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Enum constants as users see and type them: in lower case. */
public final class Labels {
    private Labels() {}

    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    public static <E extends Enum<E>> E parse(E[] constants, String label) {
        String name = label.replace('-', '_');
        for (E constant : constants) {
            if (constant.name().equalsIgnoreCase(name)) {
                return constant;
            }
        }
        throw Failure.data("\"" + label + "\" is not one of "
                + Stream.of(constants).map(Labels::of).collect(Collectors.joining(", ")));
    }
}
