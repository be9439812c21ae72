package outbox.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.util.Failure;

/** Installs and removes the one entry of a store. A new entry is in place before an old one goes. */
public final class Service {
    /** Where the results go. */
    public interface Report {
        /** A sentence on what was done. */
        void done(String sentence);

        void warn(String sentence);

        /** The exact text of an entry. */
        void show(String text);
    }

    /**
     * What the user asks for.
     *
     * @param cronOnly use the crontab even where there is systemd
     * @param resident cron too starts a runner that stays, as systemd always does
     * @param printOnly change nothing
     */
    public record Choices(boolean cronOnly, boolean resident, boolean printOnly) {}

    private final Machine machine;
    private final Job job;
    private final Choices choices;
    private final Report report;
    private final Systemd systemd;

    private Service(Machine machine, Job job, Choices choices, Report report) {
        this.machine = machine;
        this.job = job;
        this.choices = choices;
        this.report = report;
        systemd = new Systemd(machine, job);
    }

    /** Both paths are absolute. The store need not exist yet. */
    public static Service of(Machine machine, Path store, Path launcher, Choices choices, Report report)
            throws IOException {
        return new Service(machine, Job.of(machine, store, launcher), choices, report);
    }

    /** The config is asked for only once it is plain that the caller may read it. */
    public void install(Supplier<StoreConfig> config) throws IOException {
        String packaged = DebianPackage.unitFor(job, machine);
        if (packaged != null) {
            leaveToPackage(packaged, config);
            return;
        }
        checkCaller();
        if (!machine.caller().isRoot() && Files.exists(systemd.systemFile())) {
            report.done("The system's unit " + systemd.unit() + " serves this store already. Nothing was changed.");
            return;
        }

        Variables variables = new Variables(config.get(), machine);
        List<String> assignments = List.of();
        if (!choices.cronOnly() && prepareSystemd()) {
            installUnit();
        } else {
            assignments = installLine();
        }
        variables.warnings(job, assignments).forEach(report::warn);
        warnIfOwnerCannotStart();
    }

    public void remove() throws IOException {
        String packaged = DebianPackage.unitFor(job, machine);
        if (packaged != null) {
            report.warn("the Debian package's " + packaged + " serves this store, and stays. `systemctl disable --now "
                    + packaged + "` stops it.");
        }
        checkCaller();
        if (!choices.cronOnly() && !machine.caller().isRoot() && Files.exists(systemd.systemFile())) {
            throw Failure.config("only root can remove " + systemd.systemFile()
                    + "; run this again as root, with --store " + job.store());
        }
        if (choices.printOnly()) {
            showInstalled();
            return;
        }

        boolean removed;
        if (!choices.cronOnly() && removeUnit()) {
            removeLineIfPossible();
            removed = true;
        } else {
            removed = removeLine();
        }
        report.done(
                removed
                        ? "What is queued stays in " + job.store() + "."
                        : "Nothing was installed for " + job.store() + ".");
    }

    private void leaveToPackage(String unit, Supplier<StoreConfig> config) throws IOException {
        report.done("The Debian package's " + unit + " serves this store already. Nothing was changed.");
        if (DebianPackage.isStopped(unit, machine)) {
            report.warn("it is stopped just now. `systemctl start " + unit + "` starts it.");
        }
        if (mayActForOwner()) {
            new Variables(config.get(), machine).warningsForPackage(unit).forEach(report::warn);
        }
    }

    private boolean mayActForOwner() {
        return machine.caller().isRoot() || machine.caller().id() == job.owner().id();
    }

    private void checkCaller() {
        if (!mayActForOwner()) {
            throw Failure.config(
                    job.store() + " belongs to " + job.owner().name() + "; run this as that user, or as root");
        }
    }

    /** Whether a unit will run with nobody logged in. It turns lingering on if that is what it takes. */
    private boolean prepareSystemd() {
        if (!Systemd.isRunning(machine)) {
            return false;
        }
        if (!systemd.runsWithoutLogin()) {
            if (choices.printOnly()) {
                report.warn("this unit needs lingering, which install turns on. If it may not, it uses the crontab.");
                return true;
            }
            if (!systemd.turnOnLingering()) {
                report.warn("a systemd unit would stop when you log out, and lingering could not be turned on."
                        + " Root can do that with `loginctl enable-linger "
                        + job.owner().name() + "`.");
                return false;
            }
            report.done("Turned on lingering for " + job.owner().name() + ", whose units now run without a login.");
        }
        return systemd.awaitManager();
    }

    private void installUnit() throws IOException {
        if (choices.printOnly()) {
            report.warn("nothing was changed. Without --print, this systemd unit is installed and started:");
            report.show("# " + systemd.file() + "\n" + systemd.text());
            return;
        }
        systemd.install();
        report.done("Installed and started " + systemd.file() + ".");
        removeLineIfPossible();
        report.done("It sends what is queued in " + job.store() + ", also after a reboot. `" + systemd.logCommand()
                + "` shows its messages.");
    }

    /** Returns the lines of the crontab that may set variables for it. */
    private List<String> installLine() throws IOException {
        Cron cron = Cron.find(machine, job);
        if (cron == null && !choices.printOnly()) {
            throw nothingToInstallIn();
        }
        String line = cronLine();
        if (cron == null || choices.printOnly()) {
            report.warn("nothing was changed. Without --print, this line goes in the crontab of "
                    + job.owner().name() + ":");
            report.show(CronTable.marked(line, job.name()) + "\n");
            return List.of();
        }

        cron.install(line);
        report.done("Installed a line in the crontab of " + job.owner().name() + ".");
        removeUnit();
        if (cron.lacksDaemon()) {
            report.warn(
                    "no cron daemon is running, so nothing is sent yet. Start cron or crond, and have it start at boot.");
        } else {
            report.done("Each minute it sends what is queued in " + job.store()
                    + ", also after a reboot. Its messages go to cron's mail and the system's log.");
        }
        return cron.read().aboveJob();
    }

    private String cronLine() {
        List<String> logger = CronLine.logger(machine);
        String line = CronLine.of(job, choices.resident(), logger);
        if (CronLine.fits(line)) {
            return line;
        }
        Job shorter = job.withShortPath();
        line = CronLine.of(shorter, choices.resident(), logger);
        if (!CronLine.fits(line)) {
            throw Failure.data("the paths of the store and of outbox are too long for a line of cron's, so nothing"
                    + " was changed. Name them through shorter links.");
        }
        report.warn("your PATH is too long for cron, so the runner gets " + String.join(":", shorter.path())
                + ". If the config's commands need more, set PATH in "
                + job.store().resolve(Job.VARIABLES_FILE) + ".");
        return line;
    }

    private Failure nothingToInstallIn() {
        String lack =
                choices.cronOnly() ? "no crontab command" : "neither a systemd that you can use nor a crontab command";
        return Failure.config(
                "this machine has " + lack + ", so nothing was changed. Install cron and try again, or have your"
                        + " init system or container keep this running: "
                        + CronLine.word(job.launcher().toString()) + " --store "
                        + CronLine.word(job.store().toString()) + " run --watch");
    }

    private void warnIfOwnerCannotStart() throws IOException {
        Path closed = job.owner().id() == machine.caller().id() ? null : job.closedFolder();
        if (closed != null) {
            report.warn("nothing is sent yet: the runner is " + job.owner().name() + ", who may not enter " + closed
                    + " to start " + job.launcher()
                    + ". Install outbox where that user can reach it, and run this again.");
        }
    }

    private void showInstalled() throws IOException {
        String entries = "";
        if (!choices.cronOnly() && Files.exists(systemd.file())) {
            entries += "# " + systemd.file() + "\n" + Files.readString(systemd.file());
        }
        Cron cron = Cron.find(machine, job);
        if (cron != null) {
            entries += cron.read().job();
        }
        if (entries.isEmpty()) {
            report.warn("nothing is installed for " + job.store() + ".");
            return;
        }
        report.warn("nothing was changed. Without --print, this is removed:");
        report.show(entries);
    }

    private boolean removeUnit() throws IOException {
        boolean removed = systemd.remove();
        if (removed) {
            report.done("Stopped and removed " + systemd.file() + ".");
        }
        return removed;
    }

    private boolean removeLine() {
        Cron cron = Cron.find(machine, job);
        String line = cron == null ? "" : cron.remove();
        if (line.isEmpty()) {
            return false;
        }
        report.done("Removed the line from the crontab of " + job.owner().name() + ".");
        if (CronLine.startsResident(line)) {
            report.warn("the runner that the line started stays until you end it, or until a reboot.");
        }
        return true;
    }

    /** Beside a unit there is seldom a line, and a user who may not use cron must still be able to use systemd. */
    private void removeLineIfPossible() {
        try {
            removeLine();
        } catch (Failure e) {
            report.warn(e.sentence());
        }
    }
}
