package outbox.source;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.log.Log;
import outbox.model.Event;
import outbox.runner.Plan;
import outbox.util.Failure;

/** Keeps the log's list of the sources' faults true. A fault that the log cannot take goes to the run's listener. */
final class Faults {
    private final Log log;
    private final Plan plan;
    private final Consumer<Event> listener;

    /** Those in the log, by source; null until they are first needed. A fault from an earlier run has a null value. */
    private @Nullable Map<String, Event.@Nullable Fault> logged;

    Faults(Log log, Plan plan, Consumer<Event> listener) {
        this.log = log;
        this.plan = plan;
        this.listener = listener;
    }

    boolean has(String source) {
        return logged().containsKey(source);
    }

    void raise(Event.Fault fault) {
        if (fault.equals(logged().get(fault.source()))) {
            return;
        }
        if (log.recordForRunner(fault)) {
            logged().put(fault.source(), fault);
        } else {
            listener.accept(new Event.Hindered(new Failure(Failure.Type.STORE, fault.source() + ": " + fault.why())));
        }
    }

    /** Also keeps the faults of the sources that are {@code inDoubt}. */
    void clearAllBut(List<Event.Fault> lasting, Predicate<String> inDoubt) {
        Set<String> cleared = new HashSet<>(logged().keySet());
        lasting.forEach(fault -> cleared.remove(fault.source()));
        cleared.removeIf(inDoubt);
        for (String source : cleared) {
            if (log.recordForRunner(new Event.FaultCleared(source))) {
                logged().remove(source);
            }
        }
    }

    private Map<String, Event.@Nullable Fault> logged() {
        if (logged == null) {
            List<String> sources = log.faultySources(plan::covers);
            logged = new HashMap<>();
            for (String source : sources) {
                logged.put(source, null);
            }
        }
        return logged;
    }
}
