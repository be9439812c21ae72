package outbox.service;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Debian package has a store of its own, and units that serve it. */
final class DebianPackage {
    static final String VARIABLES_FILE = "etc/outbox/environment";

    private DebianPackage() {}

    /** The package's unit that serves the job's store; null if none does. */
    static @Nullable String unitFor(Job job, Machine machine) throws IOException {
        Path store = Job.withoutLinks(machine.root().resolve("var/lib/outbox"));
        if (!job.realStore().equals(store) || !Systemd.isRunning(machine)) {
            return null;
        }
        Tool systemctl = requireNonNull(machine.tool("systemctl"));
        for (String unit : List.of("outbox.service", "outbox.timer")) {
            if (systemctl.call("is-enabled", unit).ok()) {
                return unit;
            }
        }
        return null;
    }

    static boolean isStopped(String unit, Machine machine) {
        return !requireNonNull(machine.tool("systemctl"))
                .call("is-active", unit)
                .ok();
    }
}
