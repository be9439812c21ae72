package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import outbox.body.Body;
import outbox.cli.Cli;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.cli.terminal.Output;

/** Calls the real command line inside this JVM, on a clock that a test may move. */
public final class InProcess extends Driver {
    /** A command that goes on in the background. */
    public final class Running implements AutoCloseable {
        private final ByteArrayOutputStream err = new ByteArrayOutputStream();
        private final CompletableFuture<Runnable> onSignal = new CompletableFuture<>();
        private final CompletableFuture<Result> result;

        private Running(InputStream stdin, Object... arguments) {
            result = CompletableFuture.supplyAsync(
                    () -> run(stdin, err, onSignal::complete, arguments), Server::background);
        }

        public String err() {
            return err.toString(UTF_8);
        }

        public Result result() {
            return result.orTimeout(40, TimeUnit.SECONDS).join();
        }

        /** As SIGTERM would. */
        public void signal() {
            until(() -> onSignal.isDone() || result.isDone());
            onSignal.getNow(() -> {}).run();
        }

        public Result stop() {
            signal();
            return result();
        }

        @Override
        public void close() {
            stop();
        }
    }

    public final SkewedClock clock = new SkewedClock();

    /** The width of the terminal to pretend; zero for none. */
    public int columns;

    public InProcess(Path directory) {
        super(directory);
    }

    @Override
    public Result feed(InputStream stdin, Object... arguments) {
        return run(stdin, new ByteArrayOutputStream(), stop -> {}, arguments);
    }

    public Running start(InputStream stdin, Object... arguments) {
        return new Running(stdin, arguments);
    }

    /** Returns once it is a runner that a signal can stop. */
    public Running startRunner(Object... arguments) {
        Running running = new Running(InputStream.nullInputStream(), "run", List.of(arguments));
        boolean listens =
                words(arguments).contains("--listen") || words(arguments).contains("--socket");
        until(() -> running.result.isDone()
                || (running.onSignal.isDone() && (!listens || running.err().contains("listening"))));
        return running;
    }

    private Result run(InputStream stdin, ByteArrayOutputStream err, Consumer<Runnable> onSignal, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ProcessContext host = new ProcessContext(
                Map.copyOf(environment),
                directory,
                new Inputs(directory, stdin),
                new Output(out, columns),
                new Output(err, columns),
                clock,
                new Random(),
                onSignal);
        int code = new Cli(host).run(words(arguments));
        return new Result(code, Body.of(out.toByteArray()), err.toString(UTF_8));
    }
}
