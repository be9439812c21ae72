package outbox.simulation;

import java.util.List;
import java.util.TreeSet;

/** Random configs for the kinds of {@link Simulation}. */
final class Configs {
    private Configs() {}

    static String any(World world, boolean notifies) {
        StringBuilder toml = new StringBuilder("""
                [defaults]
                url = "http://c.test"
                timeout = "10s"
                max_backoff = "1m"
                """);
        if (world.oneIn(2)) {
            toml.append("max_attempts = " + world.between(2, 5) + "\n");
        }
        if (notifies) {
            toml.append("notify = { parked = '%1$s', delivered = '%1$s', stalled = '%1$s' }\n"
                    .formatted(Simulation.NOTICES));
        }
        toml.append("[kinds." + Simulation.NOTICES + "]\n");
        for (String kind : new TreeSet<>(Simulation.KINDS)) {
            toml.append(kind(world, kind));
        }
        return toml.toString();
    }

    /** Adds lines to a kind's table. */
    static String withKeys(String toml, String kind, String keys) {
        String header = "[kinds." + kind + "]\n";
        return toml.replace(header, header + keys);
    }

    private static String kind(World world, String name) {
        StringBuilder toml = new StringBuilder("[kinds." + name + "]\n");
        toml.append("priority = " + world.between(0, 1) + "\n");
        if (world.oneIn(4)) {
            toml.append("rate = '1/700ms'\n");
        }
        if (world.oneIn(2)) {
            toml.append("keep_delivered = '30d'\n");
        }
        toml.append(
                switch (name) {
                    case "ledger" -> "order = 'strict'\n";
                    case "capped" -> "max_pending = 3\noverflow = 'drop-oldest'\n";
                    case Simulation.FILES -> "upload = 'tus'\n";
                    default -> "";
                });
        boolean batched = switch (name) {
            case "events" -> !world.oneIn(8);
            case "writes", Simulation.FILES -> false;
            default -> world.oneIn(3);
        };
        return batched ? toml + batch(world) : toml.toString();
    }

    private static String batch(World world) {
        String format = world.anyOf(List.of("format = 'array'", "format = 'lines'", "field = 'events'"));
        return "batch = { %s, size = %d, max_bytes = '%dB', threshold = 3, interval = '20s', split = %b }\n"
                .formatted(format, world.between(2, 7), world.between(60, 260), !world.oneIn(5));
    }
}
