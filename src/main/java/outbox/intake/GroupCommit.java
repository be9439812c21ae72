package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.util.Failure;

/** Lets drafts from many threads share commits: whoever gets the store next takes all that have arrived meanwhile. */
public final class GroupCommit {
    private static final class Ticket {
        final NewOperation draft;

        @Nullable
        EnqueueResult verdict;

        Ticket(NewOperation draft) {
            this.draft = draft;
        }
    }

    private final Intake intake;
    private final Queue<Ticket> waiting = new ConcurrentLinkedQueue<>();

    public GroupCommit(Intake intake) {
        this.intake = intake;
    }

    public EnqueueResult admit(NewOperation draft, StoreConfig config) {
        Ticket own = new Ticket(draft);
        waiting.add(own);
        synchronized (this) {
            if (own.verdict == null) {
                commit(config);
            }
            return requireNonNull(own.verdict);
        }
    }

    private void commit(StoreConfig config) {
        List<Ticket> tickets = new ArrayList<>();
        for (Ticket next; (next = waiting.poll()) != null; ) {
            tickets.add(next);
        }
        List<EnqueueResult> verdicts;
        try {
            verdicts = intake.admit(tickets.stream().map(ticket -> ticket.draft).toList(), config, false);
        } catch (Failure e) {
            verdicts = Collections.nCopies(tickets.size(), new EnqueueResult.Refused(e));
        }
        for (int i = 0; i < tickets.size(); i++) {
            tickets.get(i).verdict = verdicts.get(i);
        }
    }
}
