package outbox.lab;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import outbox.support.Launcher;

/** The most resident memory that each command has taken, in this build and in the last release. */
final class Peaks {
    private static final String UNIT = "%.1f MB";

    private final Map<String, Double> ours = new TreeMap<>();
    private final Map<String, Double> lastRelease = new TreeMap<>();

    void note(String command, Launcher outbox, long kilobytes) {
        Map<String, Double> peaks = outbox.command.contains(Launcher.SCRIPT) ? ours : lastRelease;
        peaks.merge(command, (double) kilobytes * 1024 / 1e6, Math::max);
    }

    void print() {
        ours.forEach((command, peak) -> {
            String label = "Peak memory, `" + command + "`";
            if (lastRelease.containsKey(command)) {
                Table.row(label, UNIT, peak, LastRelease.NAME, lastRelease.get(command));
            } else {
                System.out.println("| " + label + " | " + UNIT.formatted(peak) + " | | |");
            }
        });
        if (!lastRelease.isEmpty()) {
            Table.row(
                    "Peak memory, the highest",
                    UNIT,
                    Collections.max(ours.values()),
                    LastRelease.NAME,
                    Collections.max(lastRelease.values()));
        }
    }
}
