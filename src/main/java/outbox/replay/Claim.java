package outbox.replay;

import java.util.List;
import outbox.operation.Operation;
import outbox.operation.Outcome;
import outbox.operation.Request;
import outbox.operation.Settings;
import outbox.operation.Trouble;

/** An attempt that the store knows about, and that may now be made. */
public final class Claim {
    /** A claim with its outcome, ready to be settled. */
    public record Finished(Claim claim, Outcome outcome) {}

    /** In flight; of a batch, the first. */
    final Operation operation;

    final List<Long> memberIds;
    final Settings settings;
    final Trouble trouble;

    private final Request request;

    Claim(Operation operation, List<Long> memberIds, Settings settings, Trouble trouble, Request request) {
        this.operation = operation;
        this.memberIds = memberIds;
        this.settings = settings;
        this.trouble = trouble;
        this.request = request;
    }

    public Request request() {
        return request;
    }
}
