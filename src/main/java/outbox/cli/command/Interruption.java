package outbox.cli.command;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.cli.session.ProcessContext;

/** Passes a signal on to whatever a call is waiting for. */
final class Interruption {
    private volatile @Nullable Runnable current;
    private volatile boolean happened;

    /** From now on a signal does not end the process, and lets the command end by itself. */
    void catchSignals(ProcessContext host) {
        host.onSignal().accept(() -> {
            happened = true;
            Optional.ofNullable(current).ifPresent(Runnable::run);
        });
    }

    void ends(Runnable wait) {
        current = wait;
    }

    boolean hasHappened() {
        return happened;
    }
}
