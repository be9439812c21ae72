package outbox.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;

/** As {@link Scenario}, with the launcher at hand for the same store. */
public abstract class ProcessScenario extends Scenario {
    protected static final boolean ROOT = System.getProperty("user.name").equals("root");

    protected Launcher real;

    @BeforeEach
    void setUpLauncher() {
        real = new Launcher(directory);
    }

    /** Unpacks the release, and returns its prefix. Anyone may read it. */
    protected final Path unpack() throws IOException {
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path prefix = Files.createDirectory(directory.resolve("prefix"));
        Programs.run("tar", "-xzf", built(".tar.gz"), "--strip-components=1", "-C", prefix)
                .ok();
        return prefix;
    }

    protected static Path built(String ending) {
        Path target = Launcher.PROJECT.resolve("target");
        return target.resolve(Scratch.names(target).stream()
                .filter(name -> name.endsWith(ending))
                .findFirst()
                .orElseThrow());
    }
}
