package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Disk;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;

@Tag("outside")
class PackageIT extends ProcessScenario {
    /** In a mount namespace, on overlays that vanish with it, so that this machine is left as it was. */
    @Test
    void thePackageInstallsServesANonRootUserAndLeavesItsStoreBehind() throws IOException {
        assumeTrue(ROOT && Disk.mayMount(directory), "needs the right to mount");
        Path script = file("install", """
                mount -t tmpfs scratch layers
                for tree in usr etc var; do
                    mkdir layers/$tree layers/$tree.work
                    mount -t overlay overlay -o lowerdir=/$tree,upperdir=layers/$tree,workdir=layers/$tree.work /$tree
                done
                mount -t tmpfs scratch /run
                cd /
                as_service() { runuser -u outbox -- "$@"; }

                # An administrator may have made the group beforehand.
                groupadd --system outbox
                dpkg -i "$1"
                test -z "$(systemd-analyze verify /lib/systemd/system/outbox* 2>&1 | tee /dev/stderr)"
                printf '[kinds.api]\\nurl = "%s"\\n' "$2" >> /etc/outbox/outbox.toml
                as_service outbox send --kind api -d first
                ! setpriv --reuid 61001 --regid outbox --clear-groups cat /etc/outbox/outbox.toml || exit 1
                as_service outbox enqueue --kind api -d kept
                dpkg -i "$1"
                dpkg --remove outbox
                test ! -e /usr/lib/outbox
                dpkg --purge outbox
                dpkg -i "$1"
                printf '[kinds.api]\\nurl = "%s"\\n' "$2" >> /etc/outbox/outbox.toml
                as_service outbox run
                as_service env OUTBOX_JAVA_OPTS=-Xlog:class+load outbox --version | grep 'cli.Main source'
                outbox --store /var/lib/outbox status
                stat -c '%U %a %n' /var/lib/outbox /var/lib/outbox/outbox.db /etc/outbox/outbox.toml

                # And as on most machines, with neither the user nor the group.
                dpkg --purge outbox
                userdel outbox
                ! getent group outbox || groupdel outbox
                dpkg -i "$1"
                test "$(id -gn outbox)" = outbox
                """);
        Files.createDirectory(directory.resolve("layers"));
        ProcessBuilder builder = new ProcessBuilder(
                        Driver.words("unshare", "--mount", "sh", "-e", script, built(".deb"), url))
                .directory(directory.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("XDG_") || name.equals("JAVA_HOME"));
        Result result = Programs.run(builder, InputStream.nullInputStream()).ok();
        assertThat(server.bodies()).containsExactly("first", "kept");
        assertThat(result.out())
                .contains(
                        "cli.Main source: shared",
                        "outbox 700 /var/lib/outbox",
                        "outbox 600 /var/lib/outbox/outbox.db",
                        "root 640 /etc/outbox/outbox.toml");
    }

    @Test
    void lintianFindsNothingThatIsNotExplained() {
        Programs.run("lintian", "--fail-on", "error,warning", built(".deb")).ok();
    }

    @Test
    void everyServiceHasTheSameUserEnvironmentAndSandbox() throws IOException {
        Set<List<String>> settings = new HashSet<>();
        for (String unit : List.of("outbox", "outbox-run", "outbox-now")) {
            settings.add(
                    Files.readAllLines(Launcher.PROJECT.resolve("src/main/dist/systemd/" + unit + ".service")).stream()
                            .dropWhile(line -> !line.startsWith("User="))
                            .filter(line -> line.matches("(?!Runtime|WantedBy)\\w+=.*"))
                            .toList());
        }
        assertThat(settings).singleElement().asString().contains("EnvironmentFile=", "ProtectSystem=strict");
    }

    @Test
    void theTimerDoesNotLetSystemdAddAMinuteToEachInterval() throws IOException {
        assertThat(Files.readAllLines(Launcher.PROJECT.resolve("src/main/dist/systemd/outbox.timer")))
                .contains("AccuracySec=1");
    }
}
