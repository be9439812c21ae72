package outbox.admin;

import java.util.Optional;
import outbox.config.OnReply;
import outbox.model.Action;
import outbox.model.Event;
import outbox.store.Store;

/** An operator's say over when things are sent. The empty kind stands for all. */
public final class Controls {
    private Controls() {}

    /** Says whether the kind's intake is now paused too. */
    public static boolean pause(Store store, String kind, boolean intake) {
        store.create();
        return store.write(transaction -> {
            transaction.meta().pause(kind, intake);
            transaction.events().add(new Event.Commanded(Action.PAUSE, kind, 1, intake ? "intake too" : ""));
            return transaction.meta().pauses().stopIntake(kind);
        });
    }

    /** Returns how many pauses it lifted; empty for one kind while all are paused, which changes nothing. */
    public static Optional<Integer> resume(Store store, String kind) {
        return store.write(transaction -> {
            if (!kind.isEmpty() && transaction.meta().pauses().stopSending("")) {
                return Optional.empty();
            }
            int lifted = transaction.meta().resume(kind);
            if (lifted > 0) {
                transaction.events().add(new Event.Commanded(Action.RESUME, kind, lifted, ""));
            }
            return Optional.of(lifted);
        });
    }

    /** For {@code run --now}. With {@code wake}, the runner that is at work also sends its batches. */
    public static void liftBackoffs(Store store, String kind, boolean wake) {
        store.write(transaction -> {
            transaction.waits().lift(kind);
            transaction.waits().lift(OnReply.kindOfCalls(kind));
            if (wake) {
                transaction.changeLog().noteFlush();
            }
            return true;
        });
    }
}
