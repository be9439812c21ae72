package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** The crontab of a store's owner. */
final class Cron {
    /** How Debian's and cronie's, and then BusyBox's, say that a user has none yet. */
    private static final Pattern NO_TABLE = Pattern.compile(".*(no crontab for .*|: No such file or directory)");

    /** The start of a daemon's command line. */
    private static final Pattern DAEMON = Pattern.compile("(\\S*busybox )?(\\S*/)?[a-z]?crond?( .*)?");

    private final Tool crontab;
    private final Machine machine;
    private final Job job;

    private Cron(Tool crontab, Machine machine, Job job) {
        this.crontab = crontab;
        this.machine = machine;
        this.job = job;
    }

    /** Null if the machine has no crontab command. */
    static @Nullable Cron find(Machine machine, Job job) {
        Tool crontab = machine.tool("crontab");
        if (crontab == null) {
            return null;
        }
        boolean own = job.owner().id() == machine.caller().id();
        return new Cron(own ? crontab : crontab.with("-u", job.owner().name()), machine, job);
    }

    /** A table that cannot be read is never taken for an empty one, which would then be written over it. */
    CronTable read() {
        Tool.Answer listed = crontab.call("-l");
        boolean none = listed.exit() == 1
                && listed.out().isEmpty()
                && NO_TABLE.matcher(listed.err()).matches();
        if (!listed.ok() && !none) {
            throw Failure.config(listed.complaint() + ", so the crontab was left as it is");
        }
        return new CronTable(listed.out(), job.name());
    }

    void install(String line) {
        CronTable table = read();
        String changed = table.with(line);
        if (!changed.equals(table.text())) {
            write(changed);
        }
    }

    /** Returns the job's line, or nothing if it had none. */
    String remove() {
        CronTable table = read();
        if (table.hasJob()) {
            write(table.withoutJob());
        }
        return table.job();
    }

    private void write(String table) {
        Tool.Answer written = crontab.feed(table, "-");
        if (!written.ok() && !table.isEmpty() && !table.endsWith("\n")) {
            // Debian's takes no table without a final newline.
            written = crontab.feed(table + "\n", "-");
        }
        written.check();
    }

    /** False also where that cannot be known, because other users' processes are hidden. */
    boolean lacksDaemon() {
        Path proc = machine.root().resolve("proc");
        if (!Files.isReadable(proc.resolve("1/cmdline"))) {
            return false;
        }
        for (String process : requireNonNullElse(proc.toFile().list(), new String[0])) {
            if (process.matches("\\d+") && isDaemon(proc.resolve(process))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isDaemon(Path process) {
        try {
            String commandLine = Files.readString(process.resolve("cmdline"), ISO_8859_1);
            return DAEMON.matcher(commandLine.replace('\0', ' ')).matches();
        } catch (IOException ended) {
            return false;
        }
    }
}
