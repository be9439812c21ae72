package outbox.service;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This machine, as the user who calls outbox sees it.
 *
 * @param root where /etc, /proc and /var are
 */
public record Machine(Path root, Map<String, String> environment, User caller) {
    /** A user who has no name goes by the number. */
    public record User(int id, String name) {
        static User owning(Path file) throws IOException {
            return new User(
                    (Integer) Files.getAttribute(file, "unix:uid"),
                    Files.getOwner(file).getName());
        }

        boolean isRoot() {
            return id == 0;
        }
    }

    public static Machine here(Map<String, String> environment) {
        try {
            return new Machine(Path.of("/"), environment, self());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The JDK takes a user without a name for root, so /proc is asked first. */
    private static User self() throws IOException {
        Path process = Path.of("/proc/self");
        if (Files.exists(process)) {
            return User.owning(process);
        }
        return new User((int) new UnixSystem().getUid(), System.getProperty("user.name"));
    }

    /** Empty if it is not set. */
    String variable(String name) {
        return environment.getOrDefault(name, "");
    }

    /** The folders of the PATH that will mean the same to a runner, which starts somewhere else. */
    List<String> path() {
        return Stream.of(variable("PATH").split(":", -1))
                .filter(folder -> folder.startsWith("/") && Job.isOneLine(folder) && new File(folder).isDirectory())
                .distinct()
                .toList();
    }

    /** Null if the PATH has no such program. */
    private @Nullable Path find(String program) {
        for (String folder : path()) {
            Path file = Path.of(folder, program);
            if (Files.isRegularFile(file) && Files.isExecutable(file)) {
                return file;
            }
        }
        return null;
    }

    /** Null if the PATH has no such program. */
    @Nullable
    Tool tool(String name) {
        Path program = find(name);
        if (program == null) {
            return null;
        }
        Map<String, String> variables = new HashMap<>(environment);
        // Its messages are read, so they must not be translated.
        variables.put("LC_ALL", "C");
        // After su or sudo this is missing, and systemctl --user cannot find the user's manager without it.
        variables.putIfAbsent("XDG_RUNTIME_DIR", "/run/user/" + caller.id());
        return new Tool(List.of(program.toString()), variables);
    }
}
