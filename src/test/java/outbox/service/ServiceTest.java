package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.support.InProcess;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;

/** On a machine that is a folder, whose crontab, systemctl and loginctl are small scripts. */
class ServiceTest {
    private static final Service.Choices USUAL = new Service.Choices(false, false, false);
    private static final Service.Choices CRON = new Service.Choices(true, false, false);
    private static final Service.Choices PRINT = new Service.Choices(false, false, true);
    private static final Machine.User ROOT = new Machine.User(0, "root");
    private static final Machine.User ALICE = new Machine.User(61001, "alice");
    private static final String AWKWARD = "it's \"100%\" $HOME `id` \\% \\\\ #1 \\";

    @TempDir
    Path root;

    private final Map<String, String> environment = new HashMap<>();
    private final Said said = new Said();
    private Machine.User caller = ROOT;
    private Path store;
    private Path launcher;
    private Path table;

    private static final class Said implements Service.Report {
        final StringBuilder results = new StringBuilder();
        final List<String> warnings = new ArrayList<>();

        @Override
        public void done(String sentence) {
            results.append(sentence).append('\n');
        }

        @Override
        public void warn(String sentence) {
            warnings.add(sentence);
        }

        @Override
        public void show(String text) {
            results.append(text);
        }
    }

    @BeforeEach
    void setUp() throws IOException {
        root = root.toRealPath();
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x"));
        store = root.resolve("store");
        table = root.resolve("table");
        launcher = program("bin/outbox", "printf '%s\\n' \"$0\" \"$OUTBOX_STORE\" \"$*\" \"$TOKEN\"");
        environment.put("PATH", root.resolve("bin").toString());
        environment.put("HOME", root.resolve("home").toString());
        environment.put("ROOT", root.toString());
        program("bin/crontab", """
                [ "$1" != -u ] || { echo "$2" > "$ROOT/user"; shift 2; }
                if [ "$1" = - ]; then exec /bin/cat > "$ROOT/table"; fi
                [ -e "$ROOT/table" ] || { echo 'no crontab for you' >&2; exit 1; }
                /bin/cat "$ROOT/table"
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0 3 * * * backup\n", "0 3 * * * backup", "\n# caf\u00e9 \r\nMAILTO=me\n\n\n"})
    void installingTwiceAddsOneLineAndRemovingRestoresEveryByte(String before) throws IOException {
        Files.writeString(table, before, ISO_8859_1);
        install(USUAL);
        install(USUAL);
        assertThat(table()).startsWith(before).endsWith("\n").containsOnlyOnce("* * * * *");
        assertThat(line()).contains("run --quiet");
        service(USUAL).remove();
        assertThat(table()).isEqualTo(before);
    }

    @Test
    void eachStoreHasItsOwnLineHoweverItIsNamed() throws IOException {
        Path first = Files.createDirectory(store);
        install(USUAL);
        store = root.resolve("second");
        install(USUAL);
        assertThat(table().lines()).hasSize(2);

        store = Files.createSymbolicLink(root.resolve("link"), first);
        service(USUAL).remove();
        assertThat(line()).contains("/second ");
    }

    @Test
    void aLineThatTheUserMadeACommentOfIsLeftAlone() throws IOException {
        install(USUAL);
        String comment = "#" + table();
        Files.writeString(table, comment);
        install(USUAL);
        service(USUAL).remove();
        assertThat(table()).isEqualTo(comment);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo 'crontab: Permission denied' >&2; exit 1",
                "exit 1",
                "echo 'x: No such file or directory' >&2; exit 127"
            })
    void aCrontabThatCannotBeReadIsNotWritten(String listing) throws IOException {
        program("bin/crontab", "case $* in *-l) " + listing + ";; esac; /bin/cat > \"$ROOT/table\"");
        assertThatThrownBy(() -> install(USUAL)).hasMessageContaining("left as it is");
        assertThatThrownBy(() -> service(USUAL).remove()).hasMessageContaining("left as it is");
        assertThat(table).doesNotExist();
    }

    @Test
    void awkwardPathsReachTheRunnerAsTheyAreAndNoCronSeesAPercentSign() throws IOException {
        store = root.resolve(AWKWARD);
        launcher = Files.copy(launcher, root.resolve("bin/a 'b' %c"));
        install(USUAL);
        assertThat(line()).doesNotContain("%", "\\\\").containsOnlyOnce("#");
        assertThat(runLine().out().lines()).containsExactly(launcher.toString(), store.toString(), "run --quiet", "");
    }

    @Test
    void aNewlineInAPathIsRefused() {
        store = root.resolve("two\nlines");
        assertThatThrownBy(() -> install(USUAL)).hasMessageContaining("newline");
        assertThat(table).doesNotExist();
    }

    @Test
    void aPathThatIsTooLongForCronIsShortenedAndThatIsSaid() throws IOException {
        for (int i = 0; i < 6; i++) {
            environment.merge("PATH", ":" + Files.createDirectory(root.resolve("x".repeat(200) + i)), String::concat);
        }
        install(USUAL);
        assertThat(line()).hasSizeLessThan(1000).contains("/usr/local/bin");
        assertThat(said.warnings).singleElement().asString().contains("PATH is too long");
    }

    @Test
    void cronCanKeepAResidentRunnerGoing() throws IOException {
        install(new Service.Choices(true, true, false));
        assertThat(runLine().out()).contains("run --watch --quiet");
        service(USUAL).remove();
        assertThat(said.warnings).singleElement().asString().contains("stays until you end it");
    }

    @Test
    void whatTheRunnerWouldLackIsNamedAndNeverCopied() throws IOException {
        environment.putAll(Map.of("TOKEN", "hush", "https_proxy", "http://me:hush@proxy", "SSL_CERT_FILE", "/ca"));
        Path config = Files.writeString(Files.createDirectory(store).resolve("outbox.toml"), """
                device = { env = "NAME" }
                [kinds.a]
                url = ["https://lan.example", { env = "ADDRESS" }]
                bearer = { env = "TOKEN" }
                headers = { X-Key = { env = "KEY" } }
                """);
        Supplier<StoreConfig> read =
                () -> new ConfigFile(config).read(AllKeys.OF_FEATURES).config();
        service(USUAL).install(read);
        assertThat(said.warnings).hasSize(2).allMatch(warning -> warning.contains("outbox.env"));
        assertThat(said.warnings.toString()).contains("ADDRESS, KEY, NAME, TOKEN", "https_proxy, SSL_CERT_FILE");
        assertThat(table() + said.results + said.warnings).doesNotContain("hush");

        said.warnings.clear();
        Files.writeString(table, "ADDRESS=http://a\n" + table() + "KEY=too-late\n");
        Path variables = Files.writeString(
                store.resolve("outbox.env"), "TOKEN='a b'\nexport https_proxy=p\nSSL_CERT_FILE=/ca\n");
        Files.setPosixFilePermissions(variables, PosixFilePermissions.fromString("rw-------"));
        service(USUAL).install(read);
        assertThat(said.warnings).singleElement().asString().contains("lack KEY,");
        assertThat(runLine().out()).endsWith("\na b\n");
    }

    @Test
    void aMistakeAmongTheVariablesIsToldAndDoesNotStopTheRunner() throws IOException {
        Files.writeString(Files.createDirectory(store).resolve("outbox.env"), "TOKEN='unfinished\n");
        install(USUAL);
        Result run = runLine();
        assertThat(run.out()).contains("run --quiet");
        assertThat(run.err()).contains("outbox.env");
    }

    @Test
    void aMissingCronDaemonIsNamed() throws IOException {
        Path commandLine = Files.createDirectories(root.resolve("proc/1")).resolve("cmdline");
        Files.writeString(commandLine, "vi\0/etc/cron\0");
        install(USUAL);
        Files.writeString(commandLine, "/usr/sbin/cron\0-f\0");
        install(USUAL);
        assertThat(said.warnings).singleElement().asString().contains("no cron daemon");
    }

    @Test
    void withNeitherSystemdNorCronItSaysWhatToRun() throws IOException {
        Files.delete(root.resolve("bin/crontab"));
        program("bin/systemctl", "echo offline; exit 1");
        assertThatThrownBy(() -> install(USUAL)).hasMessageEndingWith(launcher + " --store " + store + " run --watch");
        assertThat(Scratch.names(root)).containsExactly("bin");
    }

    @Test
    void switchingBetweenCronAndSystemdLeavesOnlyOne() throws IOException {
        bootSystemd("");
        install(CRON);
        install(USUAL);
        assertThat(table()).isEmpty();
        Path unit = unit("etc/systemd/system");
        assertThat(unit).content().contains("run --watch", "User=", "WantedBy=multi-user.target");
        assertThat(calls()).containsSubsequence("daemon-reload", "enable " + unit.getFileName(), "restart");

        install(CRON);
        assertThat(unit).doesNotExist();
        assertThat(calls()).contains("disable --now " + unit.getFileName());
        assertThat(line()).contains("run --quiet");
    }

    @Test
    void aUnitThatSystemdRefusesIsTakenBackAndTheLineStays() throws IOException {
        bootSystemd("[ \"$1\" != enable ] || { echo 'Access denied' >&2; exit 1; }");
        install(CRON);
        assertThatThrownBy(() -> install(USUAL)).hasMessageContainingAll("Access denied", "--cron");
        assertThat(root.resolve("etc/systemd/system")).isEmptyDirectory();
        assertThat(line()).contains("run --quiet");
    }

    @Test
    void aUserGetsAUnitOnlyIfLingeringCanBeTurnedOn() throws IOException {
        caller = ALICE;
        bootSystemd("");
        program("bin/loginctl", "exit 1");
        install(USUAL);
        assertThat(line()).contains("run --quiet");
        assertThat(said.warnings).singleElement().asString().contains("loginctl enable-linger alice");

        program("bin/loginctl", "echo \"$*\" >> \"$ROOT/calls\"");
        install(USUAL);
        Path unit = unit("home/.config/systemd/user");
        assertThat(unit).content().contains("WantedBy=default.target").doesNotContain("User=");
        assertThat(calls()).containsSubsequence("enable-linger alice", "--user enable");
        assertThat(table()).isEmpty();

        service(USUAL).remove();
        assertThat(unit).doesNotExist();
    }

    @Test
    void printingChangesNothing() throws IOException {
        install(PRINT);
        caller = ALICE;
        bootSystemd("");
        program("bin/loginctl", "echo \"$*\" >> \"$ROOT/calls\"");
        install(PRINT);
        assertThat(said.results).contains("* * * * * ", "ExecStart=");
        assertThat(said.warnings.toString())
                .contains("this line goes in the crontab", "this systemd unit is installed");
        assertThat(calls().lines()).containsOnly("is-system-running");
        assertThat(Scratch.names(root)).containsExactlyInAnyOrder("bin", "calls");

        install(CRON);
        said.results.setLength(0);
        service(PRINT).remove();
        assertThat(said.results).hasToString(line() + "\n");
    }

    @Test
    void theDebianPackagesStoreIsLeftToItsService() throws IOException {
        bootSystemd("");
        store = Files.createDirectories(root.resolve("var/lib/outbox"));
        install(USUAL);
        assertThat(said.results).contains("outbox.service serves this store already");
        assertThat(Scratch.names(root)).containsExactlyInAnyOrder("bin", "calls", "var");
    }

    @Test
    void rootInstallsForTheStoresOwnerAndAnyoneElseIsRefused() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "needs the right to give a file away");
        Files.setAttribute(Files.createDirectory(store), "unix:uid", 61002);
        Files.setPosixFilePermissions(root.resolve("bin"), PosixFilePermissions.fromString("rwx------"));
        install(USUAL);
        assertThat(root.resolve("user")).hasContent(Files.getOwner(store).getName());
        assertThat(said.warnings).singleElement().asString().contains("may not enter " + root.resolve("bin"));

        bootSystemd("");
        install(USUAL);
        assertThat(unit("etc/systemd/system")).content().contains("\nUser=61002\n");

        caller = ALICE;
        assertThatThrownBy(() -> install(USUAL)).hasMessageContaining("as that user, or as root");
    }

    @Test
    void theCommandInstallsAndRemovesAndRefusesAnyOtherVerb() throws IOException {
        InProcess outbox = new InProcess(root);
        outbox.environment.putAll(environment);
        outbox.call("service").expect(64);
        outbox.call("service", "start").expect(64);
        assertThat(outbox.call("service", "install").ok().out()).contains("Installed a line");
        assertThat(line()).contains(Launcher.SCRIPT + " run --quiet");
        assertThat(outbox.call("service", "remove").ok().out()).contains("Removed the line");
        assertThat(outbox.call("service", "remove").ok().out()).contains("Nothing was installed");
    }

    private Service service(Service.Choices choices) throws IOException {
        return Service.of(new Machine(root, environment, caller), store, launcher, choices, said);
    }

    private void install(Service.Choices choices) throws IOException {
        service(choices).install(() -> StoreConfig.DEFAULT);
    }

    private Path program(String name, String script) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + script + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private void bootSystemd(String script) throws IOException {
        program("bin/systemctl", "echo \"$*\" >> \"$ROOT/calls\"\n" + script);
    }

    private String calls() throws IOException {
        return Files.readString(root.resolve("calls"));
    }

    private Path unit(String folder) {
        List<String> names = Scratch.names(root.resolve(folder));
        assertThat(names).hasSize(1);
        return root.resolve(folder).resolve(names.get(0));
    }

    private String table() throws IOException {
        return Files.readString(table, ISO_8859_1);
    }

    private String line() throws IOException {
        List<String> lines =
                table().lines().filter(line -> line.startsWith("* ")).toList();
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    private Result runLine() throws IOException {
        return Programs.run("env", "-i", "/bin/sh", "-c", line().substring("* * * * * ".length()))
                .ok();
    }
}
