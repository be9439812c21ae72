package outbox.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import outbox.body.Text;
import outbox.cli.args.Flag;
import outbox.cli.session.Exit;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.cli.terminal.Output;
import outbox.store.Store;
import outbox.transport.wire.WarmUp;
import outbox.util.Clock;
import outbox.util.Threads;

/** Connects the command line to the real process. */
public final class Main {
    /** Longer than any grace that a runner is given. */
    private static final long EXIT_WAIT_SECONDS = 15;

    private Main() {}

    public static void main(String[] arguments) {
        tuneLibraries();
        Store.loadDriverInBackground();
        if (makesOneCall(arguments)) {
            Threads.start("warm-up", new WarmUp(!String.join(" ", arguments).contains("http://")));
        }
        BlockingQueue<Integer> exit = new ArrayBlockingQueue<>(1);
        Path directory = Path.of("").toAbsolutePath();
        ProcessContext host = new ProcessContext(
                environment(),
                directory,
                new Inputs(directory, new FileInputStream(FileDescriptor.in)),
                new Output(new FileOutputStream(FileDescriptor.out), Integer.getInteger("outbox.out.columns", 0)),
                new Output(new FileOutputStream(FileDescriptor.err), Integer.getInteger("outbox.err.columns", 0)),
                Clock.SYSTEM,
                new SystemRandom(),
                stop -> Runtime.getRuntime().addShutdownHook(new Thread(() -> stopAndExit(stop, exit))));
        int code = new Cli(host).run(undamaged(List.of(arguments)));
        exit.add(code);
        StartupArchive.renewIfUnused();
        Runtime.getRuntime().halt(code);
    }

    /** Switches off what they would load at every start, and outbox never uses. */
    public static void tuneLibraries() {
        System.setProperty("picocli.converters.excludes", ".*");
        System.setProperty("picocli.disable.closures", "true");
        // The driver makes a date format for each connection, and the default locale data takes 10 ms to load.
        // Later versions of Java warn about the older data, or lack it.
        if (Runtime.version().feature() < 21) {
            System.setProperty("java.locale.providers", "COMPAT");
        }
    }

    /** Only --store may stand before the command. */
    private static boolean makesOneCall(String[] arguments) {
        int command = Flag.firstAfterStore(List.of(arguments));
        return command < arguments.length && List.of("curl", "send").contains(arguments[command]);
    }

    /** The JVM replaces what is not UTF-8 in an argument. Linux still has the bytes. */
    private static List<String> undamaged(List<String> arguments) {
        if (!String.join("", arguments).contains("\ufffd")) {
            return arguments;
        }
        try {
            List<String> all = List.of(
                    Text.of(Files.readAllBytes(Path.of("/proc/self/cmdline"))).split("\0", -1));
            return all.subList(all.size() - 1 - arguments.size(), all.size() - 1);
        } catch (IOException elsewhere) {
            return arguments;
        }
    }

    /** A signal lets the command end by itself, with its own exit code. */
    private static void stopAndExit(Runnable stop, BlockingQueue<Integer> exit) {
        new Thread(stop).start();
        try {
            Runtime.getRuntime().halt(requireNonNullElse(exit.poll(EXIT_WAIT_SECONDS, TimeUnit.SECONDS), Exit.WAITING));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** As the user had it: the launcher set LC_ALL for the JVM alone, and kept the old value behind a "=". */
    private static Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        String original = environment.remove("OUTBOX_USER_LC_ALL");
        if (original != null) {
            environment.remove("LC_ALL");
            if (!original.isEmpty()) {
                environment.put("LC_ALL", original.substring(1));
            }
        }
        return environment;
    }
}
