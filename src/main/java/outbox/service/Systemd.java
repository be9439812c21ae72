package outbox.service;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** A job's unit: the system's if root installs it, and otherwise the user's own. */
final class Systemd {
    private static final Set<String> UP = Set.of("initializing", "starting", "running", "degraded", "maintenance");
    private static final int MANAGER_TRIES = 25;
    private static final Duration MANAGER_PAUSE = Duration.ofMillis(200);

    private final Machine machine;
    private final Job job;

    Systemd(Machine machine, Job job) {
        this.machine = machine;
        this.job = job;
    }

    /** In a container, systemctl is often there while systemd is not. */
    static boolean isRunning(Machine machine) {
        Tool systemctl = machine.tool("systemctl");
        if (systemctl == null) {
            return false;
        }
        Tool.Answer state = systemctl.call("is-system-running");
        return state.ok() || UP.contains(state.out().strip());
    }

    String unit() {
        return job.name() + ".service";
    }

    Path file() {
        if (ofSystem()) {
            return systemFile();
        }
        // Not XDG_CONFIG_HOME: a manager that starts at boot has not seen the login shell's variables.
        String home = machine.variable("HOME");
        return Path.of(home.startsWith("/") ? home : System.getProperty("user.home"), ".config/systemd/user", unit());
    }

    Path systemFile() {
        return machine.root().resolve("etc/systemd/system").resolve(unit());
    }

    String text() {
        return UnitFile.of(job, ofSystem());
    }

    String logCommand() {
        return ofSystem() ? "journalctl -u " + job.name() : "journalctl --user-unit " + job.name();
    }

    /** A user's units run only during a login, unless the user lingers. */
    boolean runsWithoutLogin() {
        return ofSystem()
                || Files.exists(machine.root()
                        .resolve("var/lib/systemd/linger")
                        .resolve(job.owner().name()));
    }

    /** False if the user may not. */
    boolean turnOnLingering() {
        Tool loginctl = machine.tool("loginctl");
        return loginctl != null
                && loginctl.call(
                                "--no-ask-password",
                                "enable-linger",
                                job.owner().name())
                        .ok();
    }

    /** A user's manager takes a moment to start once lingering is turned on. */
    boolean awaitManager() {
        if (ofSystem()) {
            return true;
        }
        for (int i = 0; i < MANAGER_TRIES; i++) {
            if (systemctl().call("show-environment").ok()) {
                return true;
            }
            LockSupport.parkNanos(MANAGER_PAUSE.toNanos());
        }
        return false;
    }

    /** It restarts a runner that is there, which so gets new variables and a new release. */
    void install() throws IOException {
        boolean isNew = !Files.exists(file());
        write();
        try {
            systemctl().call("daemon-reload").check();
            systemctl().call("enable", unit()).check();
            systemctl().call("restart", unit()).check();
            // So that a power cut does not take the link that enables it.
            sync(wantedLink().getParent());
        } catch (Failure refused) {
            if (isNew) {
                deleteFiles();
            }
            throw Failure.config(refused.sentence() + "; add --cron to use the crontab in place of systemd");
        }
    }

    /** False if there is no unit. */
    boolean remove() throws IOException {
        if (!Files.exists(file())) {
            return false;
        }
        if (!isRunning(machine)) {
            deleteFiles();
            return true;
        }
        systemctl().call("disable", "--now", unit()).check();
        deleteFiles();
        systemctl().call("daemon-reload").check();
        return true;
    }

    /** Whole or not at all, also through a power cut: systemd takes an empty unit for one that is masked. */
    private void write() throws IOException {
        Path folder = Files.createDirectories(requireNonNull(file().getParent()));
        Path draft = folder.resolve("." + unit() + ".new");
        try {
            Files.writeString(draft, text());
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
            sync(draft);
            Files.move(draft, file(), StandardCopyOption.ATOMIC_MOVE);
            sync(folder);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void sync(@Nullable Path file) throws IOException {
        if (file != null && Files.exists(file)) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
                channel.force(true);
            }
        }
    }

    private void deleteFiles() throws IOException {
        Files.deleteIfExists(wantedLink());
        Files.deleteIfExists(file());
    }

    private Path wantedLink() {
        return file().resolveSibling(UnitFile.target(ofSystem()) + ".wants").resolve(unit());
    }

    private boolean ofSystem() {
        return machine.caller().isRoot();
    }

    private Tool systemctl() {
        Tool systemctl = requireNonNull(machine.tool("systemctl"));
        return ofSystem() ? systemctl : systemctl.with("--user");
    }
}
