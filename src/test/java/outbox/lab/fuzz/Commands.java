package outbox.lab.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.store.files.Folder;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Result;

/** Targets that go through the command line. Their store is paused, so nothing is sent. */
final class Commands {
    private static final String ADDRESS = "http://server.test/";
    private static final String EXPORT = """
            {"key":"k","kind":"api","method":"PUT","url":"/a","headers":["A: b"],"body_base64":"eA==","ttl":"1s",\
            "parked_reason":"rejected","enqueued_at":"2030-01-01T00:00:00Z","batch_key":"b","batch_size":1,"batch_frame":"array::"}
            """;

    private final InProcess outbox;
    private final byte[] sound;

    private Commands(InProcess outbox, byte[] sound) {
        this.outbox = outbox;
        this.sound = sound;
    }

    static List<FuzzTarget> targets() {
        return List.of(
                new FuzzTarget(
                        "forms",
                        scratch -> in(scratch)::form,
                        FuzzTarget.texts("name=\"a;b\";type=text/plain;filename=x")),
                new FuzzTarget(
                        "lines", scratch -> in(scratch)::lines, FuzzTarget.texts("[\n{\"n\":1},\n\"a\"\n]\n{\n}\r\n")),
                new FuzzTarget("imports", scratch -> in(scratch)::imports, FuzzTarget.texts(EXPORT)),
                new FuzzTarget("salvage", scratch -> in(scratch)::salvage, FuzzTarget.texts("abcdefgh")));
    }

    private static Commands in(Path scratch) throws IOException {
        InProcess outbox = new InProcess(scratch);
        outbox.configure("[kinds.api]\nurl = \"" + ADDRESS + "\"\n[kinds.batched]\nbatch = {}");
        outbox.enqueueLines(Driver.numbers(30), ADDRESS, "--kind", "batched");
        outbox.call("pause").ok();
        return new Commands(outbox, Files.readAllBytes(outbox.store.resolve(Folder.DATABASE)));
    }

    /** Without slashes it can name no file outside its own directory. No real argument holds a NUL. */
    private void form(byte[] input) {
        String field = new String(input, UTF_8).replace('/', '_').replace('\0', '_');
        endsCleanly(outbox.call("enqueue", ADDRESS, "-F", field));
    }

    private void lines(byte[] input) {
        endsCleanly(outbox.feed(new ByteArrayInputStream(input), "enqueue", ADDRESS, "--lines", "--json"));
    }

    private void imports(byte[] input) {
        endsCleanly(outbox.feed(new ByteArrayInputStream(input), "import", "-"));
    }

    /**
     * Every four bytes are a place in the database and a value for it. Its header is ruined, so that salvage reads it.
     */
    private void salvage(byte[] input) throws IOException {
        ByteBuffer strikes = ByteBuffer.wrap(input);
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

    private static void endsCleanly(Result result) {
        assertThat(result.code()).as(result.err()).isIn(0, 64, 65, 66);
    }
}
