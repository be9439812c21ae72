package outbox.util;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The machine's own name. Java's way to get it asks DNS, which may hang on a device that is offline. */
public final class Hostname {
    private Hostname() {}

    /** Null if the system does not tell. */
    public static @Nullable String get() {
        for (String file : List.of("/proc/sys/kernel/hostname", "/etc/hostname")) {
            try {
                String name = Files.readString(Path.of(file)).strip();
                if (!name.isEmpty()) {
                    return name;
                }
            } catch (IOException e) {
                // Not every system has it.
            }
        }
        return System.getenv("HOSTNAME");
    }
}
