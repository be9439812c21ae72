package outbox.model;

/**
 * How many operations of a kind there are, or how a change alters that.
 *
 * @param waiting pending or in flight
 * @param bytes of the bodies that are not delivered yet
 */
public record KindCounts(long waiting, long parked, long bytes, long delivered, long dropped) {
    public static final KindCounts NONE = new KindCounts(0, 0, 0, 0, 0);

    /** For {@code count} operations that enter a state; negative for those that leave it. */
    public static KindCounts of(State state, long count, long bytes) {
        return switch (state) {
            case PENDING, IN_FLIGHT -> new KindCounts(count, 0, bytes, 0, 0);
            case PARKED -> new KindCounts(0, count, bytes, 0, 0);
            case DELIVERED -> new KindCounts(0, 0, 0, count, 0);
        };
    }

    public KindCounts plus(KindCounts more) {
        return new KindCounts(
                waiting + more.waiting,
                parked + more.parked,
                bytes + more.bytes,
                delivered + more.delivered,
                dropped + more.dropped);
    }
}
