package outbox.spool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import outbox.support.Scenario;
import outbox.support.Server;

/** The folder "camera", beside the store. */
abstract class SpoolScenario extends Scenario {
    static final Instant LONG_AGO = Instant.parse("2025-03-14T09:15:02.250Z");

    Path folder;

    @BeforeEach
    void makeFolder() throws IOException {
        folder = Files.createDirectory(directory.resolve("camera")).toRealPath();
    }

    /** The key, with a settle that spares a test the wait. */
    final String spool(String more) {
        return "spool = { path = '" + folder + "', settle = '0s'" + more + " }";
    }

    /** Files with a higher {@code turn} are newer. */
    final Path put(String name, String text, int turn) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
        return Files.setLastModifiedTime(file, FileTime.from(LONG_AGO.plusSeconds(turn)));
    }

    final List<String> targets() {
        return server.writes().stream().map(Server.Seen::target).toList();
    }
}
