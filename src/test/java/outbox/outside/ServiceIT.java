package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Disk;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Result;
import outbox.support.Server;

/**
 * {@code outbox service} with Debian's cron, BusyBox's crontab and systemd's own parser. Private mounts keep this
 * machine's crontabs out of it.
 */
@Tag("outside")
class ServiceIT extends ProcessScenario {
    private static final String AWKWARD = "it's \"100%\" $HOME \\% \\\\ #1 \\";

    private Path store;
    private Path launcher;

    @BeforeEach
    void enqueueInAnAwkwardPlace() throws IOException {
        assumeTrue(ROOT && Disk.mayMount(directory), "needs the right to mount");
        Path place = Files.createDirectory(directory.resolve(AWKWARD));
        store = place.resolve("store");
        launcher = place.resolve("outbox");

        outbox.enqueue("--store", store, url, "-d", "kept");
    }

    @Test
    void debiansCronSendsTheQueueAndGetsItsTableBack() throws IOException {
        Result result = inPrivate("""
                mkdir -m 1730 /var/spool/cron/crontabs
                for jobs in /etc/cron.d /etc/cron.hourly /etc/cron.daily /etc/cron.weekly /etc/cron.monthly; do
                    mount -t tmpfs scratch $jobs
                done
                mount --bind /dev/null /etc/crontab
                "$1" service install
                "$1" service remove
                printf '# mine\\n0 3 31 2 * backup\\n' > before
                crontab before
                "$1" service install
                "$1" service install
                # Cron waits for the next minute, but runs an @reboot line as soon as it starts.
                crontab -l | sed 's/^[* ]\\{10\\}/@reboot /' | crontab -
                cron -f &
                tries=0
                until [ -n "$("$1" list --state delivered --json)" ]; do
                    [ $((tries += 1)) -lt 120 ]
                    sleep 0.5
                done
                "$1" service install 2> warnings
                test ! -s warnings
                "$1" service remove
                crontab -l | cmp - before
                """);
        assertThat(server.bodies()).containsExactly("kept");
        assertThat(result.err()).contains("no cron daemon is running");
    }

    @Test
    void busyBoxsCrontabTakesTheLineAndGetsATableWithoutAFinalNewlineBack() throws IOException {
        inPrivate("""
                mkdir /var/spool/cron/crontabs bin
                ln -s "$(command -v busybox)" bin/crontab
                PATH=$PWD/bin:$PATH
                "$1" service install --cron
                crontab -l | cut -d ' ' -f 6- > command
                env -i busybox sh command
                printf '0 3 31 2 * backup' > before
                crontab before
                "$1" service install --cron
                test "$(crontab -l | wc -l)" = 2
                "$1" service remove
                crontab -l | cmp - before
                """);
        assertThat(server.bodies()).containsExactly("kept");
    }

    @Test
    void withoutASystemLogTheLineStillPassesNewsOnAndIsOtherwiseSilent() throws IOException {
        server.answer(request -> Server.reply(422, "no such sku"));
        Result result = inPrivate("""
                [ ! -S /dev/log ] || mount --bind /dev/null /dev/log
                "$1" service install --cron --print | cut -d ' ' -f 6- > command
                grep -q logger command
                env -i sh command
                test -z "$(env -i sh command 2>&1)"
                """);
        assertThat(result.err()).contains("no such sku");
    }

    @Test
    void systemdFindsNoFaultInTheSystemsUnitOrAUsers() throws IOException {
        Result result = inPrivate("""
                mkdir bin
                printf '#!/bin/sh\\n' > bin/systemctl
                chmod +x bin/systemctl
                PATH=$PWD/bin:$PATH "$1" service install --print > system.service 2> /dev/null
                systemd-analyze verify ./system.service
                # In a namespace where this user is number 1000.
                PATH=$PWD/bin:$PATH unshare --map-user=1000 "$1" service install --print > user.service 2> /dev/null
                XDG_RUNTIME_DIR=/run systemd-analyze --user verify ./user.service
                """);
        assertThat(result.all()).isEmpty();
        assertThat(directory.resolve("system.service")).content().contains("WantedBy=multi-user.target");
        assertThat(directory.resolve("user.service")).content().contains("WantedBy=default.target");
    }

    /** The script gets a link to the launcher as $1. What it leaves running ends with its namespace. */
    private Result inPrivate(String script) throws IOException {
        Path file = file("script", """
                mount -t tmpfs scratch /var/spool/cron
                mount -t tmpfs scratch /run
                PATH=$PATH:/usr/sbin
                ln -s "$2" "$1"
                trap 'rm -f "$1" bin/crontab' EXIT
                """ + script);
        real.environment.put("OUTBOX_STORE", store.toString());
        real.environment.put("HOME", directory.toString());
        real.command.clear();
        return real.call(
                        "unshare",
                        "--mount-proc",
                        "--pid",
                        "--fork",
                        "--kill-child",
                        "sh",
                        "-e",
                        file,
                        launcher,
                        Launcher.SCRIPT)
                .ok();
    }
}
