package outbox.support;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Calls outbox as users do: through scripts/outbox, as a process, in an environment as bare as cron's. */
public final class Launcher extends Driver {
    public static final Path PROJECT =
            Path.of(System.getProperty("outbox.project", "")).toAbsolutePath();
    public static final Path SCRIPT = PROJECT.resolve("scripts/outbox");

    /** What runs, before the arguments. A test may put another launcher here, or a wrapper in front. */
    public final List<Object> command = new ArrayList<>(List.of(SCRIPT));

    public Launcher(Path directory) {
        super(directory);
        if (System.getenv("JAVA_HOME") != null) {
            environment.put("JAVA_HOME", System.getenv("JAVA_HOME"));
        }
    }

    @Override
    public Result feed(InputStream stdin, Object... arguments) {
        return Programs.run(builder(arguments), stdin);
    }

    public ProcessBuilder builder(Object... arguments) {
        ProcessBuilder builder = new ProcessBuilder(words(command, List.of(arguments))).directory(directory.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    /** With its output thrown away. */
    public Programs.Daemon start(Object... arguments) {
        return Programs.start(builder(arguments)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD));
    }

    /** From now on, lists each sync in {@code trace}, and changes it as {@code injection} tells strace to. */
    public void tamperWithSyncs(String injection, Path trace) {
        List<String> syncs = List.of("-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:" + injection);
        command.addAll(0, List.of("strace", "-f", "-qq", "--seccomp-bpf", "-o", trace, syncs));
    }
}
