package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import outbox.support.Launcher;
import outbox.support.Programs;

/** The release that the benchmark compares with. It is built from the history, into the folder that UpgradeIT uses. */
final class LastRelease {
    static final String NAME = "0.2.0";

    private static final String COMMIT = "2e1d8ac";
    private static final Path HOME = Launcher.PROJECT.resolve("target/release-" + COMMIT);

    private LastRelease() {}

    /** A build without its test classes lacks the list of start-up classes, and would start unfairly slowly. */
    static Path launcher() throws IOException {
        if (!Files.exists(HOME.resolve("target/lib/classes.list"))) {
            System.err.println("Building " + NAME + " in " + HOME);
            Path tar = Files.createDirectories(HOME).resolve("source.tar");
            Programs.run("git", "-C", Launcher.PROJECT, "archive", "-o", tar, COMMIT)
                    .ok();
            Programs.run("tar", "-xf", tar, "-C", HOME).ok();
            Programs.run("mvn", "-B", "-q", "-f", HOME, "-DskipTests", "package")
                    .ok();
        }
        return HOME.resolve("scripts/outbox");
    }
}
