package outbox.cli.session;

import static java.util.Objects.requireNonNullElse;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import outbox.cli.terminal.Output;
import outbox.util.Clock;

/**
 * Everything that a command takes from its process.
 *
 * @param onSignal takes what to do on Ctrl-C or SIGTERM in place of dying
 */
public record ProcessContext(
        Map<String, String> environment,
        Path directory,
        Inputs inputs,
        Output out,
        Output err,
        Clock clock,
        RandomGenerator random,
        Consumer<Runnable> onSignal) {

    public InputStream in() {
        return inputs.stdin();
    }

    public static String version() {
        return requireNonNullElse(ProcessContext.class.getPackage().getImplementationVersion(), "unreleased");
    }
}
