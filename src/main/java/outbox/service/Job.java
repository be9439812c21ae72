package outbox.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/**
 * What systemd or cron must start for one store.
 *
 * @param store as the user named it, so that a link in it is followed anew at each start
 * @param realStore without links, which is the same however the store was named
 * @param javaHome empty where the launcher finds Java on the PATH
 */
record Job(Path store, Path realStore, Machine.User owner, Path launcher, String javaHome, List<String> path) {
    static final String VARIABLES_FILE = "outbox.env";

    /**
     * For {@code sh -c}, with the launcher and its arguments after it. The shell reads the variables, and not systemd,
     * so that the file has one syntax and is never opened as root for another user. With "command", a mistake in the
     * file does not stop the runner.
     */
    static final String START =
            "f=$OUTBOX_STORE/" + VARIABLES_FILE + "; set -a; [ -O \"$f\" ] && command . \"$f\"; exec \"$0\" \"$@\"";

    private static final List<String> USUAL_PATH = List.of("/usr/local/bin", "/usr/bin", "/bin");

    static Job of(Machine machine, Path store, Path launcher) throws IOException {
        Path realStore = withoutLinks(store);
        Job job = new Job(
                tidied(store),
                realStore,
                ownerOf(realStore, machine.caller()),
                tidied(launcher),
                javaHome(machine),
                withUsualFolders(machine.path()));
        for (Object text : List.of(job.store, job.realStore, job.launcher, job.javaHome)) {
            if (!isOneLine(text.toString())) {
                throw Failure.data("neither cron nor systemd can take a path with a newline or another control"
                        + " character in it, so nothing was changed. Rename " + text);
            }
        }
        return job;
    }

    static boolean isOneLine(String text) {
        return text.chars().noneMatch(Character::isISOControl);
    }

    /** Of the unit, and of the crontab's line. With a dash, drop-ins for the Debian package's units would apply. */
    String name() {
        UUID hash = UUID.nameUUIDFromBytes(realStore.toString().getBytes(UTF_8));
        return "outbox_" + hash.toString().substring(0, 8);
    }

    Map<String, String> variables() {
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("OUTBOX_STORE", store.toString());
        if (!javaHome.isEmpty()) {
            variables.put("JAVA_HOME", javaHome);
        }
        variables.put("PATH", String.join(":", path));
        return variables;
    }

    /** With only those folders on its PATH that outbox itself needs. */
    Job withShortPath() {
        List<String> withJava = path.stream()
                .filter(folder -> Files.isExecutable(Path.of(folder, "java")))
                .limit(1)
                .toList();
        return new Job(store, realStore, owner, launcher, javaHome, withUsualFolders(withJava));
    }

    /**
     * A folder that keeps the owner from the launcher, as /root does; null if there is none. Groups get the benefit of
     * the doubt.
     */
    @Nullable
    Path closedFolder() throws IOException {
        for (Path file : List.of(launcher, launcher.toRealPath())) {
            for (Path folder = file.getParent(); folder != null; folder = folder.getParent()) {
                Set<PosixFilePermission> mode = Files.getPosixFilePermissions(folder);
                boolean shared = mode.contains(PosixFilePermission.GROUP_EXECUTE)
                        || mode.contains(PosixFilePermission.OTHERS_EXECUTE);
                if (!shared && Machine.User.owning(folder).id() != owner.id()) {
                    return folder;
                }
            }
        }
        return null;
    }

    /** A store that root has yet to make will belong to the owner of the folder that it is made in. */
    private static Machine.User ownerOf(Path store, Machine.User caller) throws IOException {
        if (Files.exists(store) || caller.isRoot()) {
            return Machine.User.owning(existingPart(store));
        }
        return caller;
    }

    /** The launcher's own order. The home of this JVM comes last, since its name often changes with an upgrade. */
    private static String javaHome(Machine machine) {
        String given = machine.variable("JAVA_HOME");
        if (given.startsWith("/")) {
            return given;
        }
        boolean onPath = withUsualFolders(machine.path()).stream()
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "java")));
        return given.isEmpty() && onPath ? "" : System.getProperty("java.home");
    }

    private static List<String> withUsualFolders(List<String> path) {
        return Stream.concat(path.stream(), USUAL_PATH.stream()).distinct().toList();
    }

    /** Without "." and "..", which would tie it to the folder that the user happens to be in. */
    private static Path tidied(Path path) throws IOException {
        Path real = withoutLinks(path);
        return withoutLinks(path.normalize()).equals(real) ? path.normalize() : real;
    }

    /** The file need not exist. */
    static Path withoutLinks(Path path) throws IOException {
        Path existing = existingPart(path);
        Path real = existing.toRealPath();
        for (int i = existing.getNameCount(); i < path.getNameCount(); i++) {
            real = real.resolve(path.getName(i));
        }
        return real.normalize();
    }

    private static Path existingPart(Path path) {
        Path part = path;
        while (!Files.exists(part)) {
            part = requireNonNull(part.getParent());
        }
        return part;
    }
}
