package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.support.InfluxDb;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Server;

/** {@code follow}, with Debian's logrotate in front of it and InfluxDB behind it. */
@Tag("outside")
class FollowIT extends ProcessScenario {
    private final List<String> written = new ArrayList<>();
    private Path log;

    @BeforeEach
    void setUpLog() throws IOException {
        log = Files.createDirectory(directory.resolve("logs")).resolve("app.log");
        Files.createDirectory(log.resolveSibling("old"));
    }

    static Stream<String> modes() {
        return Stream.of(
                "create",
                "nocreate",
                "copytruncate",
                "copy",
                "renamecopy",
                "create;compress",
                "copytruncate;compress",
                "create;compress;delaycompress",
                "copytruncate;compress;delaycompress",
                "create;dateext",
                "copytruncate;dateext;compress",
                "create;olddir old",
                "copytruncate;olddir old;compress",
                "create;extension .log;compress");
    }

    @ParameterizedTest
    @MethodSource("modes")
    void rotationsBetweenRunsLoseAndRepeatNothing(String mode) throws IOException {
        kind("follow = '" + log + "'", "batch = { format = 'lines' }");
        append(2);
        outbox.call("run", "--now").ok();
        for (int rotations : List.of(1, 3, 1)) {
            for (int i = 0; i < rotations; i++) {
                append(3);
                rotate(mode);
            }
            append(20);
            outbox.call("run", "--now").ok();
        }
        assertThat(received()).isEqualTo(written);
        assertThat(outbox.call("log").ok().out()).doesNotContain("gap", "fault");
    }

    @Test
    void aResidentRunnerThatIsKilledAmidRotationsStoresEachLineOnce() throws IOException {
        kind("follow = '" + log + "*'", "batch = { format = 'lines', size = 10000 }");
        outbox.call("pause").ok();
        outbox.call("run");
        for (String mode : List.of("create", "copytruncate", "create", "copytruncate", "copytruncate")) {
            Programs.Daemon runner = closing(real.start("run", "--watch"));
            long before = outbox.count("pending");
            do {
                append(3000);
                rotate(mode + ";compress;delaycompress");
                Server.pause(Duration.ofMillis(100));
            } while (outbox.count("pending") == before);
            runner.kill();
        }
        outbox.call("resume").ok();
        outbox.call("run", "--now", "--drain").ok();
        assertThat(runsOf(received())).containsExactly("0-" + (written.size() - 1));
    }

    @Test
    void aCompressionThatCannotBeUndoneIsAGap() throws IOException {
        kind("follow = '" + log + "'");
        append(1);
        outbox.call("run").ok();
        append(1);
        rotate("create;compress;compresscmd /usr/bin/xz;compressext .xz");
        append(1);
        assertThat(outbox.call("run").err()).contains("from line 2 on is lost");
        assertThat(received()).containsExactly(written.get(0), written.get(2));
    }

    @Test
    void aLinePastTheLimitIsToldOnceAndTheRestGoOn() throws IOException {
        kind("follow = '" + log + "'");
        append(1);
        Programs.run("sh", "-c", "{ head -c 70000000 /dev/zero | tr '\\0' x; echo; } >> \"$0\"", log)
                .ok();
        append(1);
        assertThat(real.call("run").err()).contains("line 2 is over the limit of 64 MiB");
        assertThat(real.call("run").err()).doesNotContain("limit");
        assertThat(received()).isEqualTo(written);
    }

    @Test
    void influxDbGetsWholeReadingsWithATimeEach() throws IOException {
        int port = Programs.freePort();
        InfluxDb influx = closing(new InfluxDb(directory, port));
        outbox.configure("[kinds.w]\nurl = 'http://127.0.0.1:" + port + "/write?db=site'\nfollow = '" + log
                + "'\nbatch = { format = 'lines' }");
        Files.writeString(log, "air t=20\r\nair t=20\r\nair t=2");
        outbox.call("run", "--now").ok();
        Files.writeString(log, "1.5\r\n", StandardOpenOption.APPEND);
        rotate("create;compress");
        outbox.call("run", "--now").ok();
        assertThat(influx.query("SELECT count(t), sum(t) FROM air").out()).contains("[[0,3,61.5]]");
    }

    private void append(int count) throws IOException {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            lines.add("reading " + (written.size() + i));
        }
        written.addAll(lines);
        Files.write(log, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** The date is made up, since logrotate would refuse a second rotation on one day. */
    private void rotate(String mode) throws IOException {
        String date = "dateformat -%Y%m%d" + String.format(Locale.ROOT, "%08d", written.size());
        Path config =
                file("logrotate.conf", log + " {\nrotate 1000\n" + date + "\n" + mode.replace(';', '\n') + "\n}\n");
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rw-------"));
        Programs.run("/usr/sbin/logrotate", "--force", "--state", directory.resolve("logrotate.state"), config)
                .ok();
    }

    private List<String> received() {
        return server.bodies().stream().flatMap(String::lines).toList();
    }

    /** The numbers of the readings as ranges, which a failure can print. */
    private static List<String> runsOf(List<String> lines) {
        List<String> runs = new ArrayList<>();
        int[] numbers = lines.stream()
                .mapToInt(line -> Integer.parseInt(line.substring("reading ".length())))
                .toArray();
        int first = 0;
        for (int i = 1; i <= numbers.length; i++) {
            if (i == numbers.length || numbers[i] != numbers[i - 1] + 1) {
                runs.add(numbers[first] + "-" + numbers[i - 1]);
                first = i;
            }
        }
        return runs;
    }
}
