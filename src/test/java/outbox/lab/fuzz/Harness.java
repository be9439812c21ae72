package outbox.lab.fuzz;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import outbox.cli.curl.CurlFuzz;
import outbox.follow.FollowFuzz;
import outbox.service.ServiceFuzz;
import outbox.spool.NameTemplateFuzz;
import outbox.support.Scratch;
import outbox.transport.http.PageFuzz;
import outbox.transport.upload.AwsFuzz;
import outbox.transport.wire.ReplyParserFuzz;
import outbox.transport.wire.trust.TrustFuzz;

/** What Jazzer calls. Its one argument is the name of a target. */
public final class Harness {
    private static final AtomicReference<Throwable> UNCAUGHT = new AtomicReference<>();

    private static Scratch scratch;
    private static FuzzTarget.Check check;

    private Harness() {}

    public static List<FuzzTarget> targets() throws Exception {
        return Stream.of(
                        Values.targets(),
                        Readings.targets(),
                        Configs.targets(),
                        Commands.targets(),
                        Listeners.targets(),
                        TrustFuzz.targets(),
                        ReplyParserFuzz.targets(),
                        PageFuzz.targets(),
                        AwsFuzz.targets(),
                        FollowFuzz.targets(),
                        NameTemplateFuzz.targets(),
                        ServiceFuzz.targets(),
                        CurlFuzz.targets())
                .flatMap(List::stream)
                .toList();
    }

    public static void fuzzerInitialize(String[] arguments) throws Exception {

        scratch = Scratch.inMemory();
        FuzzTarget target = targets().stream()
                .filter(each -> each.name().equals(arguments[0]))
                .findFirst()
                .orElseThrow();
        check = target.setup().in(scratch.path());
        // Only now, or it would hide a failure of the setup.
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> UNCAUGHT.set(e));
    }

    public static void fuzzerTestOneInput(byte[] input) throws Throwable {
        check.accept(input);
        if (UNCAUGHT.get() != null) {
            throw UNCAUGHT.get();
        }
    }

    public static void fuzzerTearDown() throws IOException {
        scratch.close();
    }
}
