package outbox.follow;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.util.Numbers;

/**
 * What the name of a rotated file says, such as {@code app.log.2.gz}, {@code app.log-20260301} or {@code app.1.log}.
 *
 * @param base the name that it had before
 * @param label its number or date
 */
record Rotation(String base, String label) {
    /** Dates rise with time, and numbers fall. */
    static final Comparator<Rotation> OLDEST_FIRST =
            Comparator.comparingInt((Rotation rotation) -> -rotation.number()).thenComparing(Rotation::date);

    private static final String YEAR_FIRST = "\\d{4}[-._]?\\d\\d(?:[-._T:]?\\d){0,16}";
    private static final String YEAR_LAST = "\\d\\d[-._]\\d\\d[-._]\\d{4}";

    /** What logrotate calls a file that a writer made just before logrotate's own {@code create}. */
    private static final String BACKUP = "-\\d{10}\\.backup";

    private static final String LABEL =
            "(\\.\\d{1,4}|\\.old|" + BACKUP + "|[-._]" + YEAR_FIRST + "|[-._]" + YEAR_LAST + ")";
    private static final Pattern AT_END = Pattern.compile("(.+?)" + LABEL);
    private static final Pattern BEFORE_EXTENSION = Pattern.compile("(.+?)" + LABEL + "(\\.[A-Za-z]\\w*)");

    /** Null unless the label ends the name. */
    static @Nullable Rotation atEndOf(String name) {
        Matcher parts = AT_END.matcher(Compression.strip(name));
        return parts.matches() ? new Rotation(parts.group(1), parts.group(2)) : null;
    }

    /** Null if the name has no label. */
    static @Nullable Rotation of(String name) {
        Rotation usual = atEndOf(name);
        if (usual != null) {
            return usual;
        }
        Matcher parts = BEFORE_EXTENSION.matcher(Compression.strip(name));
        return parts.matches() ? new Rotation(parts.group(1) + parts.group(3), parts.group(2)) : null;
    }

    boolean isNumberAfterExtension() {
        return label.matches("\\.[1-9]\\d?") && base.matches(".+\\.[A-Za-z]+");
    }

    /** Empty if the year comes last, since the day or the month may be first. The files' times then decide. */
    private String date() {
        return label.substring(1).matches(YEAR_LAST) ? "" : label;
    }

    private int number() {
        String digits = label.substring(1);
        return digits.length() <= 4 && Numbers.isDigits(digits) ? Integer.parseInt(digits) : 0;
    }
}
