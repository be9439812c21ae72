package outbox.log;

import java.time.Instant;

/**
 * Something that happened, and its repeats.
 *
 * @param kind empty if it is about the store
 * @param lastAt of the last repeat, or when the trouble ended
 * @param count how many operations it concerns, or else how often it happened
 * @param unshown how much of the count nobody has been shown
 * @param lasts it is a trouble that has not been seen to end
 * @param detail of the last repeat
 */
public record Entry(
        long id,
        Topic topic,
        String kind,
        Instant at,
        Instant lastAt,
        long count,
        long unshown,
        boolean lasts,
        String detail) {
    /** Whether any of it falls between the two times. */
    public boolean overlaps(Instant from, Instant to) {
        return !at.isAfter(to) && (lasts || !lastAt.isBefore(from));
    }
}
