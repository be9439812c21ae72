package outbox.store.tables;

import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.DeliveryState;

/**
 * Room that an operation's row holds from its first commit, for the least that it must record later: its attempts,
 * times, state and the start of an error. A row that gives up its spare for such a record does not grow, so a full
 * store can always note what became of each operation.
 */
final class Spare {
    static final int BYTES = 96;

    /** A member's batch has the record, so the member needs room only for the batch's id and a reason. */
    static final int MEMBER_BYTES = 12;

    static final int ERROR_BYTES = 52;

    private Spare() {}

    /** Whether the record needs no more room: it has no error, and a history no longer than the start of one. */
    static boolean holds(DeliveryState.LastAttempt last) {
        return last.error() == null && Body.of(last.history()).length() <= ERROR_BYTES;
    }

    /** As much of the error as the spare has room for. */
    static @Nullable String startOf(@Nullable String error) {
        if (error == null) {
            return null;
        }
        int chars = ERROR_BYTES;
        while (Body.of(Text.shorten(error, chars)).length() > ERROR_BYTES) {
            chars -= 2;
        }
        return Text.shorten(error, chars);
    }
}
