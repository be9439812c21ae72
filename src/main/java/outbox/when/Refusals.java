package outbox.when;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.config.When;
import outbox.model.Event;
import outbox.model.LaneState;
import outbox.model.Outcome;
import outbox.policy.Eligibility;
import outbox.request.Secrets;
import outbox.store.sqlite.Row;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;

/** Keeps what each kind's {@code when} last said against it, and holds the kind's lanes for that. */
public final class Refusals implements Feature {
    /** A shell's exit codes for a program that it cannot run or find. */
    private static final Set<Integer> NOT_STARTED = Set.of(126, 127);

    private final Transaction transaction;
    private final Supplier<StoreConfig> config;

    public Refusals(Transaction transaction, Supplier<StoreConfig> config) {
        this.transaction = transaction;
        this.config = config;
    }

    @Override
    public Eligibility.@Nullable Hold holdOn(LaneState lane) {
        String kind = lane.lane().kind();
        When when = When.of(config.get().of(kind));
        String why = when == null ? null : refusalOf(kind);
        if (when == null || why == null) {
            return null;
        }
        String command = Secrets.maskUrlsIn(String.join(" ", when.command()));
        return new Eligibility.Hold(Eligibility.Cause.WHEN, "`" + command + "` (" + why + ")", null, lane.next());
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            if (event instanceof Event.ClockRead) {
                forgetWhatHoldsNothing();
            } else if (event instanceof Event.Asked asked) {
                note(asked.kind(), asked.answer());
            }
        }
    }

    private void note(String kind, Outcome answer) {
        Integer exit = answer.status();
        if (exit != null && exit == 0) {
            forget(kind);
            return;
        }
        // What the command prints is left out, since that may differ each time.
        String why = exit == null ? answer.detail() : "exit " + exit;
        if (why.equals(refusalOf(kind))) {
            return;
        }
        transaction.sql.update("REPLACE INTO refusal (kind, why) VALUES (?, ?)", kind, why);
        String source = Event.Fault.OF_WHEN + kind;
        if (exit == null || NOT_STARTED.contains(exit)) {
            transaction.events().add(new Event.Fault(source, kind, why));
        } else {
            transaction.events().add(new Event.FaultCleared(source));
        }
    }

    /** Nobody would ask again for a kind that has lost its {@code when} or its work. */
    private void forgetWhatHoldsNothing() {
        for (String kind : transaction.sql.list("SELECT kind FROM refusal", Row::text)) {
            if (When.of(config.get().of(kind)) == null
                    || transaction.kinds().counts(kind).waiting() == 0) {
                forget(kind);
            }
        }
    }

    private void forget(String kind) {
        if (transaction.sql.update("DELETE FROM refusal WHERE kind = ?", kind) > 0) {
            transaction.events().add(new Event.FaultCleared(Event.Fault.OF_WHEN + kind));
        }
    }

    private @Nullable String refusalOf(String kind) {
        return transaction
                .sql
                .first("SELECT why FROM refusal WHERE kind = ?", Row::text, kind)
                .orElse(null);
    }
}
