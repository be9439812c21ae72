package outbox.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** The text of a job's line in a crontab. */
final class CronLine {
    /** In bytes. Debian's cron refuses a command of 1,000, and this leaves room for the comment that marks the line. */
    private static final int LONGEST = 950;

    /** While one such runner lives, the next exits at once and without a word. */
    private static final String RESIDENT = "run --watch --quiet";

    private CronLine() {}

    /** Cron mails what a job prints, and throws it away on a machine without mail. So {@code logger} gets it too. */
    static String of(Job job, boolean resident, List<String> logger) {
        List<String> words = new ArrayList<>(List.of("* * * * *"));
        job.variables().forEach((name, value) -> words.add(name + "=" + word(value)));
        words.add("/bin/sh -c " + word(Job.START));
        words.add(word(job.launcher().toString()));
        words.add(resident ? RESIDENT : "run --quiet");
        if (!logger.isEmpty()) {
            words.add("2>&1 |");
            logger.forEach(part -> words.add(word(part)));
        }
        return String.join(" ", words);
    }

    /** A command that passes its input on, and copies it to the system's log. Empty if the machine has none. */
    static List<String> logger(Machine machine) {
        Tool logger = machine.tool("logger");
        if (logger == null) {
            return List.of();
        }
        // Where there is no log, util-linux's would fail each minute and pass nothing on. BusyBox's lacks the option.
        Tool plain = logger.with("-s", "-t", "outbox");
        for (Tool candidate : List.of(plain.with("--socket-errors", "off"), plain)) {
            if (candidate.call().ok()) {
                return candidate.command();
            }
        }
        return List.of();
    }

    static boolean startsResident(String line) {
        return line.contains(RESIDENT);
    }

    static boolean fits(String line) {
        return line.getBytes(UTF_8).length <= LONGEST;
    }

    /**
     * One word for the shell. Each cron has its own rules for "%", "\" and "#", even within quotes. So the line holds
     * none of a path's, and printf makes them from their numbers.
     */
    static String word(String text) {
        if (text.matches("[\\w./:+-]+")) {
            return text;
        }
        StringBuilder word = new StringBuilder("'");
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            switch (next) {
                case '\'' -> word.append("'\"'\"'");
                case '%', '\\', '#' -> word.append(String.format("'\"$(printf '\\%03o')\"'", (int) next));
                default -> word.append(next);
            }
        }
        return word.append("'").toString();
    }
}
