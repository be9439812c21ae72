package outbox.log;

import outbox.body.Text;
import outbox.request.Secrets;

/**
 * An entry that is yet to be stored.
 *
 * @param gist what a repeat has in common with it, beside its topic and kind
 * @param unshown how much of the count nobody has been shown
 */
record Draft(Topic topic, String kind, String gist, long count, long unshown, String detail) {
    private static final int DETAIL_CHARS = 300;

    boolean isRepeatedBy(Draft later) {
        return topic == later.topic && kind.equals(later.kind) && gist.equals(later.gist);
    }

    Draft plus(Draft repeat) {
        return new Draft(topic, kind, gist, count + repeat.count, unshown + repeat.unshown, repeat.detail);
    }

    /** As a repeat of all others of its topic and kind, for when there are too many to tell apart. */
    Draft amongOthers() {
        return new Draft(topic, kind, "various", count, unshown, "various, and last: " + detail);
    }

    /** Errors come without the secrets of their request. This also covers text that has come another way. */
    String safeDetail() {
        return Text.shorten(Secrets.maskUrlsIn(detail), DETAIL_CHARS);
    }
}
