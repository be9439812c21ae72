package outbox.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import outbox.body.Body;

/** A way to call outbox on a scratch store. */
public abstract class Driver {
    public final Path directory;
    public final Path store;
    public final Map<String, String> environment = new HashMap<>();

    protected Driver(Path directory) {
        this.directory = directory;
        store = directory.resolve("store");
        environment.put("OUTBOX_STORE", store.toString());
        environment.put("PATH", System.getenv("PATH"));
    }

    /** Each argument is a word, or a list of words. */
    public abstract Result feed(InputStream stdin, Object... arguments);

    public Result feed(String stdin, Object... arguments) {
        return feed(Body.of(stdin).open(), arguments);
    }

    public Result call(Object... arguments) {
        return feed("", arguments);
    }

    public long enqueue(Object... arguments) {
        return call("enqueue", List.of(arguments)).id();
    }

    public List<Long> enqueueLines(List<String> lines, Object... arguments) {
        return feed(String.join("\n", lines), "enqueue", "--lines", List.of(arguments))
                .ok()
                .ids();
    }

    public JsonNode show(long id) {
        return call("show", id, "--json").ok().row();
    }

    public String state(long id) {
        return show(id).get("state").asText();
    }

    public long count(String figure) {
        return call("status", "--json").ok().row().get(figure).asLong();
    }

    public void configure(String toml) {
        try {
            Files.createDirectories(store);
            Files.move(
                    Files.writeString(store.resolve("next.toml"), toml),
                    store.resolve("outbox.toml"),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every byte in the store's files but the config's, as Latin-1. No connection may be open in this process. */
    public String storedBytes() throws IOException {
        StringBuilder all = new StringBuilder();
        for (Path file : storedFiles()) {
            all.append(Files.readString(file, ISO_8859_1));
        }
        return all.toString();
    }

    /** The database first. */
    public List<Path> storedFiles() throws IOException {
        try (Stream<Path> files = Files.walk(store)) {
            return files.filter(file -> Files.isRegularFile(file)
                            && !file.toString().matches(".*[.](toml|reserve|locks|ran|reminded|audited)"))
                    .sorted(Comparator.comparingInt(Path::getNameCount).thenComparing(Comparator.naturalOrder()))
                    .toList();
        }
    }

    public static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toList();
    }

    public static List<String> words(Object... arguments) {
        List<String> words = new ArrayList<>();
        for (Object argument : arguments) {
            words.addAll(argument instanceof List<?> list ? words(list.toArray()) : List.of(argument.toString()));
        }
        return words;
    }

    /** Waits for something that another thread or process is doing. */
    public static void until(BooleanSupplier condition) {
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new AssertionError("waited in vain");
            }
            Server.pause(Duration.ofMillis(5));
        }
    }
}
