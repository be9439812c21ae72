package outbox.support;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A temporary directory, for programs that have no test framework to make one. */
public record Scratch(Path path) implements AutoCloseable {
    public static Scratch create() throws IOException {
        return new Scratch(Files.createTempDirectory("outbox-"));
    }

    /** In memory where the system offers that, for work whose syncs prove nothing. */
    public static Scratch inMemory() throws IOException {
        File memory = new File("/dev/shm");
        return memory.canWrite() && memory.getUsableSpace() > 1 << 30
                ? new Scratch(Files.createTempDirectory(memory.toPath(), "outbox-"))
                : create();
    }

    public static List<String> names(Path directory) {
        return Stream.of(requireNonNull(directory.toFile().list())).sorted().toList();
    }

    public static void delete(Path tree) throws IOException {
        if (Files.exists(tree)) {
            try (Stream<Path> files = Files.walk(tree)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        delete(path);
    }
}
