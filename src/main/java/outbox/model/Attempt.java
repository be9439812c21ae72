package outbox.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import outbox.body.Text;
import outbox.util.Numbers;

/** One line of an operation's history. */
public record Attempt(Instant at, String outcome, String detail) {
    private static final int KEPT = 8;
    private static final int DETAIL_CHARS = 120;

    /** A longer time is damage, since no checksum covers a history. */
    private static final int TIME_DIGITS = 18;

    /** {@code history} with this attempt at its end, and the oldest dropped to keep it short. */
    public String appendTo(String history) {
        List<String> lines =
                history.isEmpty() ? new ArrayList<>() : new ArrayList<>(Arrays.asList(history.split("\n", 0)));
        // Days offline must not push the real attempts out, so a run of them keeps only its latest.
        if (outcome.equals("unavailable")
                && !lines.isEmpty()
                && lines.get(lines.size() - 1).contains("\tunavailable\t")) {
            lines.remove(lines.size() - 1);
        }
        lines.add(at.toEpochMilli() + "\t" + outcome + "\t" + Text.shorten(detail, DETAIL_CHARS));
        return String.join("\n", lines.subList(Math.max(0, lines.size() - KEPT), lines.size()));
    }

    public static List<Attempt> parse(String history) {
        List<Attempt> attempts = new ArrayList<>();
        for (String line : history.split("\n", 0)) {
            String[] parts = line.split("\t", 3);
            if (parts.length == 3 && Numbers.isDigits(parts[0]) && parts[0].length() <= TIME_DIGITS) {
                attempts.add(new Attempt(Instant.ofEpochMilli(Long.parseLong(parts[0])), parts[1], parts[2]));
            }
        }
        return attempts;
    }
}
