package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.config.SecretSource;
import outbox.model.Cause;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Failure;
import outbox.util.Limits;

/** Reads secrets when they are needed. What is costly to get is shared between lanes until it expires or is refused. */
public final class Credentials {
    /** A value and how long it may be reused. */
    public record Fetched(String value, Duration life) {}

    public interface Fetcher {
        Fetched fetch() throws NotSent;
    }

    private static final Duration COMMAND_REUSE = Duration.ofMinutes(5);

    private final TransportContext context;
    private final Subprocesses subprocesses;
    private final Map<Object, Slot> slots = new ConcurrentHashMap<>();

    public Credentials(TransportContext context, Subprocesses subprocesses) {
        this.context = context;
        this.subprocesses = subprocesses;
    }

    public Reading begin(Duration timeout) {
        return new Reading(timeout);
    }

    /** The secrets of one request. */
    public final class Reading {
        private final Duration timeout;
        private final List<String> secrets = new ArrayList<>();
        private final List<Runnable> expiries = new ArrayList<>();

        private Reading(Duration timeout) {
            this.timeout = timeout;
        }

        /** All that was read as a secret, to be kept out of the outcome. */
        public List<String> secrets() {
            return secrets;
        }

        public String secret(SecretSource source, String key) throws NotSent {
            String value = read(source, key);
            secrets.add(value);
            return value;
        }

        /** The source's value. {@code key} is its name in the config, for messages. */
        public String read(SecretSource source, String key) throws NotSent {
            if (source instanceof SecretSource.Literal literal) {
                return literal.value();
            }
            if (source instanceof SecretSource.Variable variable) {
                return trimmed(
                        context.environment().getOrDefault(variable.name(), ""),
                        key,
                        "the variable " + variable.name() + " is unset or empty");
            }
            if (source instanceof SecretSource.InFile file) {
                return trimmed(readFile(file.path(), key), key, file.path() + " is empty");
            }
            List<String> command = ((SecretSource.FromCommand) source).arguments();
            return shared(command, () -> new Fetched(run(command, key), COMMAND_REUSE));
        }

        public Url url(SecretSource source, String key) throws NotSent {
            String text = read(source, key);
            secrets.addAll(Secrets.in(text, List.of()));
            try {
                return Url.parse(text);
            } catch (Failure e) {
                throw new NotSent("what was read for " + key + " is not an http or https URL");
            }
        }

        /** Refuses one that cannot be sent, and keeps any secret in it out of the outcome. */
        public Header header(String name, String value) throws NotSent {
            try {
                Header header = Header.of(name, value);
                secrets.addAll(Secrets.in("", List.of(header)));
                return header;
            } catch (Failure e) {
                throw new NotSent("from the config, " + e.sentence());
            }
        }

        public String shared(Object identity, Fetcher fetcher) throws NotSent {
            Slot slot = slots.computeIfAbsent(identity, any -> new Slot());
            Held held = slot.get(fetcher);
            expiries.add(() -> slot.held.compareAndSet(held, null));
            return held.value;
        }

        /** After a refusal. A value that another lane has fetched since then stays. */
        public void expire() {
            expiries.forEach(Runnable::run);
        }

        private String run(List<String> command, String key) throws NotSent {
            Subprocesses.Result result = subprocesses.ask(command, timeout);
            Integer exit = result.exit();
            // Its output is left out: it may hold the secret.
            String failed = "cannot read " + key + ": " + command.get(0);
            if (exit == null) {
                throw new NotSent(failed + " timed out", Cause.TIMEOUT);
            }
            if (exit != 0) {
                throw new NotSent(failed + " exited with " + exit);
            }
            return trimmed(new String(result.out().bytes(), UTF_8), key, command.get(0) + " printed nothing");
        }
    }

    public static String readFile(Path file, String key) throws NotSent {
        try {
            // A pipe or a device could block for ever.
            if (Files.size(file) > Limits.REPLY_BYTES || !Files.isRegularFile(file)) {
                throw new IOException("not a plain file of at most 1 MiB");
            }
            return Text.withoutBom(Files.readString(file));
        } catch (IOException e) {
            throw new NotSent("cannot read " + key + " from " + file + ": "
                    + (e instanceof CharacterCodingException ? "not UTF-8 text" : Failure.cause(e)));
        }
    }

    private static String trimmed(String text, String key, String ifEmpty) throws NotSent {
        String value = Text.withoutLineEnds(text);
        if (value.isEmpty()) {
            throw new NotSent("cannot read " + key + ": " + ifEmpty);
        }
        return value;
    }

    private record Held(String value, Duration until) {}

    private final class Slot {
        private final AtomicReference<@Nullable Held> held = new AtomicReference<>();
        private final AtomicInteger failedFetches = new AtomicInteger();
        private @Nullable NotSent failure;

        /** Those who queued behind a fetch that failed share its failure, rather than each trying in turn. */
        Held get(Fetcher fetcher) throws NotSent {
            int failedBefore = failedFetches.get();
            synchronized (this) {
                Held current = held.get();
                Duration now = context.clock().uptime();
                if (current != null && now.compareTo(current.until) < 0) {
                    return current;
                }
                if (failedFetches.get() != failedBefore) {
                    throw requireNonNull(failure);
                }
                try {
                    Fetched fetched = fetcher.fetch();
                    current = new Held(fetched.value, now.plus(fetched.life));
                    held.set(current);
                    return current;
                } catch (NotSent e) {
                    failure = e;
                    failedFetches.incrementAndGet();
                    throw e;
                }
            }
        }
    }
}
