package outbox.config.toml;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import outbox.config.KindConfig;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Sizes;

/** Parsers for values that only one key of a kind has. */
final class KindValues {
    private KindValues() {}

    static Map<String, KindConfig.Stamp> stamp(TomlTable kind, String key) {
        TomlTable stamp = kind.table(key);
        Map<String, KindConfig.Stamp> fields = new LinkedHashMap<>();
        for (String field : stamp.keys()) {
            fields.put(
                    field,
                    stamp.checked(field, stamp.text(field), text -> Labels.parse(KindConfig.Stamp.values(), text)));
        }
        return fields;
    }

    static boolean dropsOldest(String text) {
        if (!text.equals("refuse") && !text.equals("drop-oldest")) {
            throw Failure.data("must be \"refuse\" or \"drop-oldest\"");
        }
        return text.equals("drop-oldest");
    }

    static int priority(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw Failure.data("must be a whole number, such as 10 or -1");
        }
    }

    static Duration gap(String rate) {
        String[] parts = rate.replace(" ", "").split("/", -1);
        try {
            if (parts.length == 2 && !parts[1].isEmpty()) {
                Duration period =
                        Durations.parsePositive(Character.isDigit(parts[1].charAt(0)) ? parts[1] : "1" + parts[1]);
                double requests = Double.parseDouble(parts[0]);
                if (requests >= 0.001 && requests <= 1e9) {
                    return Duration.ofNanos((long) Math.ceil((double) period.toNanos() / requests));
                }
            }
        } catch (Failure | NumberFormatException e) {
            // Refused below, in terms of the whole rate.
        }
        throw Failure.data("\"" + rate + "\" is not a rate; write \"5/s\", \"100/m\" or \"1/10s\"");
    }

    static long bytesPerSecond(String text) {
        if (!text.endsWith("/s")) {
            throw Failure.data("\"" + text + "\" is not a speed; write \"50KiB/s\"");
        }
        return Sizes.parse(text.substring(0, text.length() - 2));
    }

    static KindKeys.UploadStyle uploadStyle(TomlTable kind, String key) {
        return kind.checked(key, kind.text(key), text -> Labels.parse(KindKeys.UploadStyle.values(), text));
    }
}
