package outbox.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The words in a cell of a table, such as "strict waiting=2". A time is in minutes, unless its name says otherwise. */
final class Facts {
    private final Map<String, String> values = new HashMap<>();

    /** Refuses a name that is not {@code known}, so that a typo cannot leave a row proving nothing. */
    Facts(String words, String known) {
        for (String word : words.split(" +", -1)) {
            String[] parts = word.split("=", 2);
            if (!word.isEmpty() && !word.equals("-")) {
                assertThat(parts[0]).isIn(List.of(known.split("\\s+", -1)));
                values.put(parts[0], parts.length == 2 ? parts[1] : "");
            }
        }
    }

    boolean has(String name) {
        return values.containsKey(name);
    }

    int number(String name, int otherwise) {
        return has(name) ? Integer.parseInt(values.get(name)) : otherwise;
    }

    /** Null if it is not there. */
    Integer numberOrNull(String name) {
        return has(name) ? Integer.valueOf(values.get(name)) : null;
    }

    /** Null if it is not there. */
    Duration minutes(String name) {
        return has(name) ? Duration.ofMinutes(number(name, 0)) : null;
    }
}
