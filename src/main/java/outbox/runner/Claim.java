package outbox.runner;

import java.util.List;
import outbox.config.KindConfig;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.DestinationHealth;
import outbox.transport.Request;

/** An attempt that the store knows about, and that may now be made. */
public final class Claim {
    /** A claim with its outcome, ready to be settled. */
    public record Finished(Claim claim, Outcome outcome) {}

    /** In flight; of a batch, the first. */
    final Operation operation;

    final List<Long> memberIds;
    final KindConfig settings;
    final DestinationHealth trouble;

    private final Request request;

    Claim(Operation operation, List<Long> memberIds, KindConfig settings, DestinationHealth trouble, Request request) {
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
