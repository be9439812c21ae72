package outbox.cli;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import outbox.util.Clock;

/**
 * Everything that a command takes from its process.
 *
 * @param onSignal takes what to do on Ctrl-C or SIGTERM in place of dying
 */
public record Host(
        Map<String, String> environment,
        Path directory,
        InputStream in,
        Output out,
        Output err,
        Clock clock,
        RandomGenerator random,
        Consumer<Runnable> onSignal) {}
