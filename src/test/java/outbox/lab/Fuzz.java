package outbox.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.Jazzer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.lab.fuzz.FuzzTarget;
import outbox.lab.fuzz.Harness;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Programs;

/**
 * Has Jazzer feed our parsers: Fuzz TARGET[,TARGET...]|all [SECONDS for each]. Logs, inputs and findings are left in
 * target/fuzz, and a later run goes on from those inputs. It exits 1 if anything was found.
 */
public final class Fuzz {
    private static final Path HOME = Launcher.PROJECT.resolve("target/fuzz");
    private static final Pattern RUNS = Pattern.compile("number_of_executed_units: (\\d+)");
    private static final Pattern FINDING = Pattern.compile("== Java Exception: .*|ERROR: libFuzzer: .*");

    private Fuzz() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, FuzzTarget> targets = new LinkedHashMap<>();
        Harness.targets().forEach(target -> targets.put(target.name(), target));
        String asked = arguments.length > 0 ? arguments[0] : "";
        Collection<String> names = asked.equals("all") ? targets.keySet() : List.of(asked.split(",", -1));
        if (!targets.keySet().containsAll(names)) {
            throw new IllegalArgumentException("name all, or some of " + targets.keySet());
        }
        int seconds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 180;
        System.out.println("| Target | Inputs | Found |\n|---|---|---|");
        boolean sound = true;
        for (String name : names) {
            sound &= survives(targets.get(name), seconds);
        }
        System.exit(sound ? 0 : 1);
    }

    /** In a JVM of its own, since Jazzer sees only classes that are loaded after it, and exits when it is done. */
    private static boolean survives(FuzzTarget target, int seconds) throws IOException {
        Path inputs = Files.createDirectories(HOME.resolve(target.name()));
        for (int i = 0; i < target.examples().size(); i++) {
            Files.write(inputs.resolve("example-" + i), target.examples().get(i).bytes());
        }
        List<String> command = Driver.words(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-ea",
                "-Xmx512m",
                "-Doutbox.lib=" + System.getProperty("outbox.lib"),
                "-cp",
                System.getProperty("java.class.path"),
                Jazzer.class.getName(),
                "--target_class=" + Harness.class.getName(),
                "--target_args=" + target.name(),
                "--instrumentation_includes=outbox.**",
                "--custom_hook_includes=outbox.**",
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.SqlInjection",
                "--reproducer_path=" + HOME,
                "-artifact_prefix=" + inputs + "-",
                "-timeout=20",
                "-print_final_stats=1",
                "-max_total_time=" + seconds,
                inputs);
        Path log = HOME.resolve(target.name() + ".log");
        ProcessBuilder jazzer =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        boolean sound = Programs.start(jazzer).process().onExit().join().exitValue() == 0;
        String output = Files.readString(log, ISO_8859_1);
        Matcher runs = RUNS.matcher(output);
        System.out.printf(
                "| %s | %,d | %s |%n",
                target.name(),
                runs.find() ? Long.parseLong(runs.group(1)) : 0,
                sound ? "nothing" : finding(output) + "; see " + log);
        return sound;
    }

    private static String finding(String output) {
        Matcher finding = FINDING.matcher(output);
        return finding.find() ? finding.group() : "it did not run";
    }
}
