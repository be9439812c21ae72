package outbox.room;

import java.util.ArrayList;
import java.util.List;
import outbox.config.OnReply;
import outbox.config.StoreConfig;
import outbox.model.KindCounts;
import outbox.store.files.Reserve;
import outbox.store.tables.Transaction;

/** The room that the calls of {@code on_reply} take. */
public final class Calls {
    /** About what a call takes beside its reply. */
    private static final int OVERHEAD = 768;

    /** A guess, since no reply tells its size beforehand. */
    private static final long REPLIES_ON_THEIR_WAY = 1 << 20;

    private Calls() {}

    /** The check that one more call of the kind must pass. */
    public static CapacityCheck capacity(Transaction transaction, StoreConfig config, String kindOfCalls) {
        return new CapacityCheck(transaction, config, openTo(transaction, config, kindOfCalls));
    }

    /**
     * Whether the kind's calls could double, and the replies now on their way come too, without the reserve or the
     * store's last tenth.
     */
    public static boolean haveRoomToGrow(Transaction transaction, StoreConfig config, String kindOfCalls) {
        long tenth = CapacityCheck.lastTenth(config);
        long bytes = roomOf(transaction, kindOfCalls) + Math.min(REPLIES_ON_THEIR_WAY, tenth);
        FreeRoom free = new FreeRoom(transaction, config, config.maxSize(), Reserve.SIZE);
        return free.fits(new FreeRoom.Need(bytes, bytes, tenth), 0);
    }

    /** Whether the kind's calls hold more than a quarter of the room that is open to them. */
    public static boolean areCrowded(Transaction transaction, StoreConfig config, String kindOfCalls) {
        long bytes = 3 * roomOf(transaction, kindOfCalls);
        return !openTo(transaction, config, kindOfCalls).fits(new FreeRoom.Need(bytes, bytes, 0), 0);
    }

    /**
     * A call is part of what a delivery must record, so it may use a part of the disk's reserve. While its kind holds
     * little it may also go past {@code max_size}, as other records do.
     */
    private static FreeRoom openTo(Transaction transaction, StoreConfig config, String kindOfCalls) {
        long maxSize = config.maxSize();
        long held = roomOf(transaction, kindOfCalls);
        if (held < CapacityCheck.lastTenth(config)) {
            // Other records may have used up their allowance, so the calls have their own.
            maxSize = Math.max(maxSize, transaction.space().used() - held) + SizeLimit.allowance(maxSize);
        }
        return new FreeRoom(transaction, config, maxSize, Reserve.FOR_DRAINING);
    }

    private static long roomOf(Transaction transaction, String kindOfCalls) {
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
