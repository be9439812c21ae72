package outbox.room;

import java.util.ArrayList;
import java.util.List;
import outbox.config.OnReply;
import outbox.model.KindCounts;
import outbox.store.tables.Transaction;

/** The room that the calls of {@code on_reply} take. */
final class Calls {
    /** About what a call takes beside its reply. */
    private static final int OVERHEAD = 768;

    private Calls() {}

    static long roomOf(Transaction transaction, String kindOfCalls) {
        KindCounts counts = transaction.kinds().counts(kindOfCalls);
        return counts.bytes() + (counts.waiting() + counts.parked()) * OVERHEAD;
    }

    /** For a refusal: a clause that names the calls if they are most of the store, or else nothing. */
    static String blame(Transaction transaction) {
        List<String> kinds = new ArrayList<>();
        long room = 0;
        for (String kind : transaction.kinds().names()) {
            if (OnReply.isKindOfCalls(kind) && roomOf(transaction, kind) > 0) {
                kinds.add(kind);
                room += roomOf(transaction, kind);
            }
        }
        if (room <= transaction.space().used() / 2) {
            return "";
        }
        return ", and the store holds mostly calls that on_reply has not taken (" + String.join(", ", kinds) + ")";
    }
}
