package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The text of a crontab, in which one line may be a job's. That line ends in a comment with the job's name.
 *
 * @param text a character for each byte
 */
record CronTable(String text, String name) {
    /** Follows the name if the line above had no newline, so that removing the job can take that away again. */
    private static final String ADDED_NEWLINE = " +newline";

    boolean hasJob() {
        return lines().stream().anyMatch(this::isJob);
    }

    /** The job's line as it stands, or nothing. */
    String job() {
        String bytes = lines().stream().filter(this::isJob).collect(Collectors.joining());
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    static String marked(String line, String name) {
        return line + " # " + name;
    }

    /** An earlier line of the job is replaced where it stands, since the variables above it apply to it. */
    String with(String line) {
        String marked = new String(marked(line, name).getBytes(UTF_8), ISO_8859_1);
        if (!hasJob()) {
            boolean ended = text.isEmpty() || text.endsWith("\n");
            return ended ? text + marked + "\n" : text + "\n" + marked + ADDED_NEWLINE + "\n";
        }
        StringBuilder table = new StringBuilder();
        boolean replaced = false;
        for (String old : lines()) {
            if (!isJob(old)) {
                table.append(old);
            } else if (!replaced) {
                table.append(marked)
                        .append(addedNewline(old) ? ADDED_NEWLINE : "")
                        .append('\n');
                replaced = true;
            }
        }
        return table.toString();
    }

    String withoutJob() {
        List<String> lines = lines();
        String rest = lines.stream().filter(line -> !isJob(line)).collect(Collectors.joining());
        String last = lines.get(lines.size() - 1);
        if (isJob(last) && addedNewline(last) && rest.endsWith("\n")) {
            return rest.substring(0, rest.length() - 1);
        }
        return rest;
    }

    /** The lines whose variables apply to the job. */
    List<String> aboveJob() {
        return lines().stream().takeWhile(line -> !isJob(line)).toList();
    }

    /** Each with its newline. */
    private List<String> lines() {
        return List.of(text.split("(?<=\n)", -1)).stream()
                .filter(line -> !line.isEmpty())
                .toList();
    }

    /** A line that the user has made a comment of is theirs. */
    private boolean isJob(String line) {
        String bare = line.strip();
        return !bare.startsWith("#")
                && (bare.endsWith(marked("", name)) || bare.endsWith(marked("", name) + ADDED_NEWLINE));
    }

    private static boolean addedNewline(String line) {
        return line.strip().endsWith(ADDED_NEWLINE);
    }
}
