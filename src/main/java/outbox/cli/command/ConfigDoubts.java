package outbox.cli.command;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.config.KindConfig;
import outbox.config.OnReply;
import outbox.config.SecretSource;
import outbox.config.StoreConfig;
import outbox.config.When;
import outbox.late.Dating;
import outbox.late.Precision;
import outbox.late.WriteEndpoint;
import outbox.request.Content;
import outbox.request.Headers;

/**
 * What only {@code outbox config} warns of. These need a look at the machine, or may be harmless, so other commands do
 * not repeat them.
 */
final class ConfigDoubts {
    private final Path directory;
    private final String searchPath;

    /** Commands run in {@code directory}. */
    ConfigDoubts(Path directory, Map<String, String> environment) {
        this.directory = directory;
        searchPath = environment.getOrDefault("PATH", "/usr/bin:/bin");
    }

    List<String> about(StoreConfig config) {
        List<String> doubts = new ArrayList<>(about("[defaults]", config.defaults()));
        new TreeMap<>(config.kinds()).forEach((name, kind) -> doubts.addAll(about("the kind " + name, kind)));
        return doubts;
    }

    private Set<String> about(String owner, KindConfig kind) {
        Set<String> doubts = new LinkedHashSet<>();
        for (Use use : commandsOf(kind)) {
            String program = use.command().get(0);
            String problem = problemWith(program);
            if (problem != null) {
                doubts.add("the " + use.key() + " of " + owner + " cannot run on this machine: " + program + " "
                        + problem);
            }
        }
        if (hasCoarsePrecision(kind.endpoint())) {
            doubts.add("the url of " + owner + " has a coarse precision. Lines without timestamps that are stored"
                    + " together, as by follow or --lines, get the same time, and InfluxDB keeps one of each series. "
                    + Dating.CURE);
        }
        return doubts;
    }

    private record Use(String key, List<String> command) {}

    private static List<Use> commandsOf(KindConfig kind) {
        List<Use> uses = new ArrayList<>();
        if (!kind.endpoint().exec().isEmpty()) {
            uses.add(new Use("`exec`", kind.endpoint().exec()));
        }
        When when = When.of(kind);
        if (when != null) {
            uses.add(new Use("`when`", when.command()));
        }
        OnReply onReply = kind.features().get(OnReply.class);
        if (onReply != null) {
            uses.add(new Use("`on_reply`", onReply.command()));
        }
        for (SecretSource source : kind.endpoint().sources()) {
            if (source instanceof SecretSource.FromCommand secret) {
                uses.add(new Use("command for a secret", secret.arguments()));
            }
        }
        return uses;
    }

    /** Null if it can be run. */
    private @Nullable String problemWith(String program) {
        boolean isPath = program.contains("/");
        String problem = isPath ? "does not exist" : "is not on the PATH";
        for (String folder : isPath ? List.of("") : List.of(searchPath.split(":", -1))) {
            Path file;
            try {
                file = directory.resolve(folder).resolve(program);
            } catch (InvalidPathException noFileHasSuchAName) {
                continue;
            }
            if (Files.isRegularFile(file) && Files.isExecutable(file)) {
                return null;
            }
            if (Files.exists(file)) {
                problem = "is not executable";
            }
        }
        return problem;
    }

    private static boolean hasCoarsePrecision(Endpoint endpoint) {
        Precision precision = WriteEndpoint.precisionOf(new Content("POST", "", Headers.of(List.of()), null), endpoint);
        return precision != null && precision.isCoarse();
    }
}
