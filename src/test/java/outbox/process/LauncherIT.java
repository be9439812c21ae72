package outbox.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;

@Tag("outside")
class LauncherIT extends ProcessScenario {
    private static final List<String> AS_NOBODY =
            List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");

    private boolean startsFromArchive() {
        real.environment.put("OUTBOX_JAVA_OPTS", "-Xlog:class+load");
        boolean shared = real.call("--version").out().contains("outbox.cli.Main source: shared");
        real.environment.remove("OUTBOX_JAVA_OPTS");
        return shared;
    }

    private void assertWorksQuietlyAndRegainsItsSpeed() {
        assertThat(real.call("enqueue", url).ok().all()).matches("\\d+\n");
        Driver.until(() -> {
            Server.pause(Duration.ofMillis(500));
            return startsFromArchive();
        });
    }

    private static Path archiveIn(Path tree) throws IOException {
        try (Stream<Path> files = Files.walk(tree)) {
            return files.filter(file -> file.toString().endsWith(".jsa"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @Test
    void itWorksThroughLinksWithNoPathHomeOrLocale() throws IOException {
        Files.createSymbolicLink(Files.createDirectory(directory.resolve("a b")).resolve("first"), Launcher.SCRIPT);
        real.command.set(0, Files.createSymbolicLink(directory.resolve("second"), Path.of("a b/first")));
        real.environment.putAll(
                Map.of("PATH", "/nowhere", "JAVA_HOME", System.getProperty("java.home"), "LC_ALL", "xx_XX.ISO-8859-1"));
        // Through a script, because this JVM may itself have no locale to pass the words in.
        real.command.addAll(0, List.of("/bin/sh", file("call", "exec \"$@\" -d 'Málaga ☀'")));
        assertThat(real.call("send", url).ok().all()).isEmpty();
        assertThat(server.bodies()).containsExactly("Málaga ☀");
    }

    @Test
    void closedStreamsAndADeletedFolderDoNoHarm() {
        real.command.addAll(
                0, List.of("sh", "-c", "mkdir gone; cd gone; rmdir ../gone; exec \"$0\" \"$@\" <&- >&- 2>&-"));
        real.call("enqueue", url, "--lines").ok();
        real.call("enqueue", url, "-d", "@-").ok();
        real.call("enqueue", url, "--store", "relative").expect(74);
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(1L);
        assertThat(field(1, "body_bytes")).isEqualTo("0");
    }

    @Test
    void aWrongJavaHomeIsNamed() {
        real.environment.put("JAVA_HOME", "/nowhere");
        assertThat(real.call("status").expect(70).err()).contains("JAVA_HOME");
    }

    @Test
    void aCommandSeesTheUsersOwnLocale() {
        outbox.configure("[kinds.api]\nexec = [\"sh\", \"-c\", 'echo \"${LC_ALL-unset}\"; env | grep USER_LC; true']");
        assertThat(real.call("send", "--kind", "api").ok().out()).isEqualTo("unset\n");
        real.environment.put("LC_ALL", "POSIX");
        assertThat(real.call("send", "--kind", "api").ok().out()).isEqualTo("POSIX\n");
    }

    @Test
    void enqueueLoadsNeitherHttpNorTlsNorDataBinding() {
        kind("batch = {}", "tls = { ca = \"ca.pem\" }");
        real.environment.put("OUTBOX_JAVA_OPTS", "-Xlog:class+load");
        assertThat(real.call("enqueue", "--kind", "api", "--json", "{}")
                        .ok()
                        .out()
                        .lines()
                        .map(line -> line.replaceAll(".*] | source.*", "")))
                .contains("outbox.intake.Intake")
                .noneMatch(name -> name.matches("org.apache.hc.*|javax.net.ssl.*|org.bouncycastle.*|.*ObjectMapper"));
    }

    @Test
    void aMissingHalfWrittenOrOutdatedArchiveIsBuiltAgain() throws IOException {
        Path prefix = unpack();
        real.command.set(0, prefix.resolve("bin/outbox"));
        assertWorksQuietlyAndRegainsItsSpeed();

        Path archive = archiveIn(prefix);
        byte[] half = Arrays.copyOf(Files.readAllBytes(archive), (int) Files.size(archive) / 2);
        FileTime written = Files.getLastModifiedTime(archive);
        Files.delete(archive);
        Files.setLastModifiedTime(Files.write(archive, half), written);
        assertWorksQuietlyAndRegainsItsSpeed();

        // The JVM turns an archive down in the same way when either it or the jar has changed.
        Files.setLastModifiedTime(prefix.resolve("lib/outbox/outbox.jar"), FileTime.fromMillis(0));
        assertWorksQuietlyAndRegainsItsSpeed();
    }

    @Test
    void aReadOnlyInstallKeepsItsArchiveInTheUsersCacheAndRootLeavesTheirStoreTheirs() throws IOException {
        assumeTrue(ROOT, "needs a second user");
        Path launcher = unpack().resolve("bin/outbox");
        Path home = Files.createDirectory(directory.resolve("home"));
        Files.setAttribute(home, "unix:uid", 65534);
        Path store = home.resolve("store");
        real.environment.put("OUTBOX_STORE", store.toString());
        real.command.clear();
        real.command.add(List.of(AS_NOBODY, launcher));
        assertThat(real.call("enqueue", url).ok().all()).isEqualTo("1\n");
        real.environment.put("HOME", home.toString());
        assertWorksQuietlyAndRegainsItsSpeed();
        assertThat(archiveIn(home)).startsWith(home.resolve(".cache"));

        Launcher root = new Launcher(directory);
        Files.write(store.resolve("outbox.db"), new byte[8192]);
        Files.delete(store.resolve("outbox.reserve"));
        root.call("--store", store, "enqueue", url).ok();
        for (String name : Scratch.names(store)) {
            assertThat(Files.getAttribute(store.resolve(name), "unix:uid"))
                    .as(name)
                    .isEqualTo(65534);
        }

        Files.setPosixFilePermissions(store.resolve("outbox.db"), Set.of());
        List<String> before = Scratch.names(store);
        assertThat(real.call("enqueue", url).expect(74).err())
                .contains("permission denied")
                .doesNotContain("damaged");
        assertThat(Scratch.names(store)).isEqualTo(before);
    }

    @Test
    void anInstallStandsWithoutItsClone() throws IOException {
        Path prefix = directory.resolve("my prefix");
        for (int upgrade = 0; upgrade < 2; upgrade++) {
            Programs.run(Launcher.PROJECT.resolve("scripts/install"), prefix).ok();
        }
        real.command.set(0, prefix.resolve("bin/outbox"));
        real.environment.put("OUTBOX_JAVA_OPTS", "-XshowSettings:properties");
        Result version = real.call("--version").ok();
        assertThat(version.out()).matches("outbox \\d+\\.\\d+\\.\\d+\n");
        assertThat(version.err()).contains("java.class.path = " + prefix).doesNotContain(Launcher.PROJECT.toString());
        assertThat(archiveIn(prefix)).isNotEmptyFile();
        assertThat(Scratch.names(prefix.resolve("lib"))).containsExactly("outbox");
        assertThat(Scratch.names(prefix.resolve("share")))
                .containsExactly("bash-completion", "doc", "fish", "man", "zsh");
    }

    @Test
    void largeBatchesInManyLanesGoThroughASmallHeap() {
        kind("batch = { format = \"lines\", size = 10000, max_bytes = \"10MiB\" }");
        server.forgetful();
        for (int lane = 0; lane < 8; lane++) {
            outbox.enqueueLines(Collections.nCopies(400, "x".repeat(20_000)), "--kind", "api", "--group", lane);
        }
        real.environment.put("OUTBOX_JAVA_OPTS", "-Xmx24m");

        assertThat(real.call("run").ok().out()).startsWith("3200 delivered");
    }

    @ParameterizedTest
    @CsvSource({"100000, 70", "600000, 0"})
    void underALimitOnAddressSpaceItWorksOrSaysWhyNot(int kilobytes, int code) {
        real.command.addAll(0, List.of("sh", "-c", "ulimit -v " + kilobytes + " && exec \"$@\"", "sh"));

        assertThat(real.call("send", url, "-d", "x").expect(code).err().contains("ulimit -v"))
                .isEqualTo(code != 0);
    }

    @Test
    void aUserWithoutANameMayUseItsOwnConfigAndIsToldOfAStoreThatItMayNotRead() throws IOException {
        assumeTrue(ROOT, "needs the right to change user");
        real.command.set(
                0,
                List.of("setpriv", "--reuid=54321", "--regid=54321", "--clear-groups", unpack().resolve("bin/outbox")));
        real.configure("[kinds.api]\nexec = [\"cat\"]");
        Programs.run("chmod", "700", real.store).ok();
        assertThat(real.call("send", "--kind", "api", "-d", "x").expect(74).err())
                .contains("permission denied");

        Programs.run("chown", "-R", "54321", real.store).ok();

        assertThat(real.call("send", "--kind", "api", "-d", "x").ok().all()).isEqualTo("x");
    }

    @Test
    void aZeroedPageInTheStartUpArchiveCostsOnlySpeed() throws IOException {
        Path archive = directory.resolve("struck.jsa");
        try (Stream<Path> files = Files.walk(Launcher.PROJECT.resolve("target/lib"))) {
            byte[] bytes =
                    Files.readAllBytes(files.filter(file -> file.toString().endsWith(".jsa"))
                            .findFirst()
                            .orElseThrow());
            Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 0);
            Files.write(archive, bytes);
        }
        real.environment.put("OUTBOX_JAVA_OPTS", "-XX:SharedArchiveFile=" + archive);

        assertThat(real.enqueue(url)).isEqualTo(1);
    }

    @Test
    void anArgumentThatIsNotUtf8GoesAsItsBytes() {
        real.command.addAll(0, List.of("sh", "-c", "\"$@\" -d \"$(printf 'caf\\303 \\357\\277\\275')\"", "sh"));

        real.call("curl", url).ok();

        assertThat(HexFormat.of().formatHex(server.requests().get(0).body().bytes()))
                .isEqualTo("636166c320efbfbd");
    }

    @ParameterizedTest
    @CsvSource({
        "curl, true",
        "send, true",
        "--store other curl, true",
        "--store=other send, true",
        "enqueue, false",
        "--store curl enqueue, false"
    })
    void aSingleCallIsTunedForWhereverTheStoreIsNamed(String command, boolean warmsUpHttp) {
        real.environment.put("OUTBOX_JAVA_OPTS", "-XshowSettings:properties -Xlog:class+load");

        Result result =
                real.call(List.of(command.split(" ", -1)), url, "-d", "x").ok();

        assertThat(result.err()).contains("sun.reflect.inflationThreshold");
        assertThat(result.out().contains("outbox.transport.wire.WarmUp ")).isEqualTo(warmsUpHttp);
    }

    @Test
    void aRunIsNotTunedAsASingleCallWhateverItsStoreIsNamed() {
        real.environment.put("OUTBOX_JAVA_OPTS", "-XshowSettings:properties");

        assertThat(real.call("--store", "curl", "run").ok().err())
                .contains("java.version")
                .doesNotContain("sun.reflect.inflationThreshold");
    }

    @Test
    void aZstdReplyIsDecodedWithoutAWarningByEveryJavaThatIsInstalled() throws IOException {
        byte[] tea = Base64.getDecoder().decode("KLUv/QBYGQAAdGVh");
        server.inTurn(out -> {
            out.write(("HTTP/1.1 200 OK\r\nContent-Encoding: zstd\r\nContent-Length: " + tea.length + "\r\n\r\n")
                    .getBytes(US_ASCII));
            out.write(tea);
            return true;
        });

        for (Path home : javasFrom17()) {
            real.environment.put("JAVA_HOME", home.toString());
            assertThat(real.call("curl", "-s", "--compressed", url).ok().all())
                    .as(home.toString())
                    .isEqualTo("tea");
        }
    }

    /** This one, and those beside it. */
    private static Set<Path> javasFrom17() throws IOException {
        Path own = Path.of(System.getProperty("java.home")).toRealPath();
        Set<Path> homes = new TreeSet<>(Set.of(own));
        for (String name : Scratch.names(own.getParent())) {
            Path release = own.resolveSibling(name).resolve("release");
            if (Files.isRegularFile(release)
                    && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9]\\d).*")) {
                homes.add(release.getParent().toRealPath());
            }
        }
        return homes;
    }

    @Test
    void anInstallWhosePathHasAColonSaysSoAndDoesNotExitAsIfParked() throws IOException {
        Path prefix = directory.resolve("a:b");
        Files.createFile(Files.createDirectories(prefix.resolve("lib/outbox")).resolve("outbox.jar"));
        Path launcher = Files.createDirectories(prefix.resolve("bin")).resolve("outbox");
        Files.copy(Launcher.PROJECT.resolve("scripts/outbox"), launcher);

        assertThat(Programs.run("sh", launcher, "status").expect(70).err()).contains("colon");
    }
}
