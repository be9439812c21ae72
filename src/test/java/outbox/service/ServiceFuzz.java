package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.lab.fuzz.FuzzTarget;

/** Fuzz targets for the files that {@code service} reads. They run no program, and touch no real crontab. */
public final class ServiceFuzz {
    private static final String NAME = "outbox-1234";
    private static final String LINE = "* * * * * outbox run";

    private ServiceFuzz() {}

    public static List<FuzzTarget> targets() {
        List<Body> tables = FuzzTarget.texts(
                "PATH=/bin\n# note\n0 1 * * * backup", "@reboot a\n* * * * * b # " + NAME + " +newline\n");
        return List.of(
                FuzzTarget.ofBytes("crontabs", ServiceFuzz::edit, tables),
                new FuzzTarget(
                        "variables",
                        ServiceFuzz::variables,
                        FuzzTarget.texts("# note\n export https_proxy = 'a'\nB=\n")));
    }

    /** Installing twice is installing once, and removing the job gives back every byte of the user's. */
    private static void edit(byte[] input) {
        CronTable before = new CronTable(new String(input, ISO_8859_1), NAME);
        CronTable installed = new CronTable(before.with(LINE), NAME);
        assertThat(installed.job().lines()).singleElement().asString().startsWith(LINE);
        assertThat(installed.with(LINE)).isEqualTo(installed.text());
        CronTable removed = new CronTable(installed.withoutJob(), NAME);
        assertThat(removed.hasJob()).isFalse();
        if (!before.hasJob()) {
            assertThat(removed.text()).isEqualTo(before.text());
        }
        // Each cron has its own meaning for these two.
        assertThat(CronLine.word(before.text())).doesNotContain("%", "#");
    }

    /** Nothing is thrown. A variable that the file never names is missed, and one that it ends by setting is not. */
    private static FuzzTarget.Check variables(Path root) throws IOException {
        Path file = root.resolve(DebianPackage.VARIABLES_FILE);
        Files.createDirectories(file.getParent());
        Machine machine = new Machine(root, Map.of("https_proxy", "set"), new Machine.User(1000, "user"));
        Variables variables = new Variables(StoreConfig.DEFAULT, machine);
        return input -> {
            Files.write(file, input);
            List<String> warnings = variables.warningsForPackage("outbox");
            if (!new String(input, ISO_8859_1).contains("https_proxy")) {
                assertThat(warnings).singleElement().asString().contains("https_proxy");
            }
            Files.writeString(file, "\nhttps_proxy=set\n", StandardOpenOption.APPEND);
            assertThat(variables.warningsForPackage("outbox")).isEmpty();
        };
    }
}
