package outbox.cli.curl;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Where this process's stdout leads. */
final class Stdout {
    private static final int TYPE = 0xf000;
    private static final int PIPE = 0x1000;
    private static final int FILE = 0x8000;

    /** Some shells and runtimes make their pipes of these. */
    private static final int SOCKET = 0xc000;

    private static final int APPEND = 0x400;

    private Stdout() {}

    /**
     * Whether a script takes it for itself: it is a pipe, or a file opened with {@code >}. If stderr shares it, as
     * under cron or systemd, or it is appended to, it is only a log.
     */
    static boolean isTaken() {
        try {
            Map<String, Object> out = Files.readAttributes(Path.of("/dev/stdout"), "unix:mode,dev,ino");
            if (out.equals(Files.readAttributes(Path.of("/dev/stderr"), "unix:mode,dev,ino"))) {
                return false;
            }
            int type = (Integer) requireNonNull(out.get("mode")) & TYPE;
            return type == PIPE || type == SOCKET || (type == FILE && !isAppendedTo());
        } catch (IOException unknown) {
            // A question is never worse than curl.
            return true;
        }
    }

    private static boolean isAppendedTo() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/fdinfo/1"))) {
            if (line.startsWith("flags:")) {
                return (Long.parseLong(line.substring("flags:".length()).strip(), 8) & APPEND) != 0;
            }
        }
        return false;
    }
}
