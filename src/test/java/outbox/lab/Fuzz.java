package outbox.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import outbox.body.Body;
import outbox.late.Dating;
import outbox.late.Precision;
import outbox.late.Undated;
import outbox.model.BatchFormat;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Launcher;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Sizes;

/** Has Jazzer feed one of our parsers: Fuzz TARGET [SECONDS]. What it finds is left in target/fuzz. */
public final class Fuzz {
    private enum Target {
        URL("https://me:pw@bücher.test:8/a%20b?token=x#f"),
        UNITS("1.5GiB"),
        FORMS("name=\"a;b\";type=text/plain;filename=x"),
        LINES("[\n{\"n\":1},\n\"a\"\n]\n{\n}\r\n"),
        IMPORTS("""
                {"key":"k","kind":"api","method":"PUT","url":"/a","headers":["A: b"],"body_base64":"eA==","ttl":"1s",\
                "parked_reason":"rejected","enqueued_at":"2030-01-01T00:00:00Z","batch_key":"b","batch_size":1,"batch_frame":"array::"}
                """),
        SOCKET(
                "POST /api/x HTTP/1.1\r\nHost: a\r\nOutbox-Group: g\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n"),
        READINGS("# note\nair,at=gate\\ 2 t=1.5,note=\"a \\\" 5\"\nair t=2i 99\n"),
        SALVAGE("abcdefgh");

        private final String example;

        Target(String example) {
            this.example = example;
        }
    }

    private static final String ADDRESS = "http://127.0.0.1:1/";
    private static final AtomicReference<Throwable> UNCAUGHT = new AtomicReference<>();

    private static Target target;
    private static InProcess outbox;
    private static byte[] sound;

    private Fuzz() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Target asked = Labels.parse(Target.values(), arguments[0]);
        Path home = Files.createDirectories(Launcher.PROJECT.resolve("target/fuzz/" + arguments[0]));
        Files.writeString(home.resolve("example"), asked.example);
        Jazzer.main(new String[] {
            "--target_class=" + Fuzz.class.getName(),
            "--target_args=" + arguments[0],
            "--instrumentation_includes=outbox.**",
            "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.SqlInjection",
            "--reproducer_path=" + home.getParent(),
            "-artifact_prefix=" + home + "-",
            "-timeout=20",
            "-max_total_time=" + (arguments.length > 1 ? arguments[1] : 180),
            home.toString()
        });
    }

    public static void fuzzerInitialize(String[] arguments) throws IOException {
        target = Labels.parse(Target.values(), arguments[0]);
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> UNCAUGHT.set(e));
        outbox = new InProcess(Scratch.create().path());
        outbox.configure("[kinds.api]\nurl = \"" + ADDRESS + "\"\n[kinds.batched]\nbatch = {}");
        outbox.enqueueLines(Driver.numbers(30), ADDRESS, "--kind", "batched");
        outbox.call("pause").ok();
        sound = Files.readAllBytes(outbox.store.resolve(Folder.DATABASE));
        if (target == Target.SOCKET) {
            outbox.startRunner("--watch", "--listen");
        }
    }

    public static void fuzzerTearDown() throws IOException {
        Scratch.delete(outbox.directory);
    }

    public static void fuzzerTestOneInput(byte[] input) throws Throwable {
        String text = new String(input, UTF_8);
        switch (target) {
            case URL ->
                refusesCleanly(
                        () -> Secrets.in(text, List.of()),
                        () -> Url.parse(text).under("/x"),
                        () -> Url.parse(ADDRESS).under(text),
                        () -> Url.decode(text),
                        () -> Secrets.scrub("%" + text, List.of(text)));
            case UNITS ->
                refusesCleanly(
                        () -> Durations.format(Durations.parse(text)),
                        () -> Sizes.format(Sizes.parse(text)),
                        () -> BatchFormat.parse(text));
            // Without slashes it can name no file outside its own directory. No real argument holds a NUL.
            case FORMS ->
                endsCleanly(outbox.call(
                        "enqueue", ADDRESS, "-F", text.replace('/', '_').replace('\0', '_')));
            case LINES ->
                endsCleanly(outbox.feed(new ByteArrayInputStream(input), "enqueue", ADDRESS, "--lines", "--json"));
            case IMPORTS -> endsCleanly(outbox.feed(new ByteArrayInputStream(input), "import", "-"));
            case SOCKET -> post(input);
            case READINGS -> date(Body.of(input));
            case SALVAGE -> salvage(ByteBuffer.wrap(input));
        }
        if (UNCAUGHT.get() != null) {
            throw UNCAUGHT.get();
        }
    }

    private static void refusesCleanly(Runnable... parsers) {
        for (Runnable parser : parsers) {
            try {
                parser.run();
            } catch (Failure refusal) {
                assertThat(refusal.sentence()).isNotBlank();
            }
        }
    }

    private static void endsCleanly(Result result) {
        assertThat(result.code()).as(result.err()).isIn(0, 64, 65, 66);
    }

    /** Timestamps are all that is added, and afterwards no line lacks one. */
    private static void date(Body body) {
        Undated undated = Undated.in(body, Precision.SECONDS);
        if (undated == null) {
            return;
        }
        Body dated = new Dating().date(body, undated, Instant.ofEpochSecond(2_000_000_000), 1);
        String before = new String(body.bytes(), ISO_8859_1);
        String after = new String(dated.bytes(), ISO_8859_1);
        assertThat(after).hasSize((int) dated.length());
        assertThat(after.replace(" 2000000000", "")).isEqualTo(before.replace(" 2000000000", ""));
        assertThat(Undated.in(dated, Precision.SECONDS)).isNull();
    }

    private static void post(byte[] request) {
        try (SocketChannel client =
                SocketChannel.open(UnixDomainSocketAddress.of(outbox.store.resolve("outbox.sock")))) {
            client.write(ByteBuffer.wrap(request));
            Channels.newInputStream(client.shutdownOutput()).readAllBytes();
        } catch (IOException hungUp) {
            assertThat(outbox.store.resolve("outbox.sock")).exists();
        }
    }

    /**
     * Every four bytes are a place in the database and a value for it. Its header is ruined, so that salvage reads it.
     */
    private static void salvage(ByteBuffer strikes) throws IOException {
        byte[] struck = sound.clone();
        while (strikes.remaining() >= 4) {
            int strike = strikes.getInt();
            struck[(strike >>> 8) % struck.length] = (byte) strike;
        }
        struck[0] = 0;
        for (String name : new Folder(outbox.store).namesStartingWith(Folder.DATABASE)) {
            Files.delete(outbox.store.resolve(name));
        }
        Files.write(outbox.store.resolve(Folder.DATABASE), struck);
        for (String command : List.of("resume", "enqueue " + ADDRESS, "recover --verify", "list", "status")) {
            outbox.call(List.of(command.split(" ", -1))).ok();
        }
    }
}
