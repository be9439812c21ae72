package outbox.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.config.StoreConfig;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.store.Store;
import outbox.store.files.SourceFile;
import outbox.support.Scenario;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.Stores;

class MoveTest extends Scenario {
    private static final String VIDEO = "frame".repeat(20_000);

    @Test
    void aLargeFileBecomesTheStoresOwnWithoutACopy() throws IOException {
        Path file = file("clip", VIDEO);
        Object inode = Files.getAttribute(file, "unix:ino");
        outbox.enqueue(url + "/", "-T", "clip", "--move");
        Path body = outbox.storedFiles().get(outbox.storedFiles().size() - 1);
        assertThat(file).doesNotExist();
        assertThat(Files.getAttribute(body, "unix:ino")).isEqualTo(inode);
        assertThat(Files.getPosixFilePermissions(body)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly(VIDEO);
    }

    @Test
    void oneWithASecondNameIsCopiedAndASmallOneGoesInTheRow() throws IOException {
        Path other = Files.createLink(directory.resolve("other"), file("clip", VIDEO));
        file("note", "small");
        outbox.call("pause").ok();
        outbox.call("curl", url + "/", "-T", "{clip,note}", "--move").ok();
        Files.writeString(other, "overwritten");
        outbox.call("resume").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly(VIDEO, "small");
        assertThat(Scratch.names(directory)).containsOnly("other", "store");
    }

    @Test
    void aMoveThatWasKilledAfterItsCommitIsFinishedAndNotRepeated() throws IOException {
        Path file = file("clip", VIDEO);
        try (Store store = Stores.open(outbox.store, outbox.clock)) {
            SourceFile source = SourceFile.of(file);
            NewOperation draft = EnqueueOptions.of(
                            StoreConfig.DEFAULT,
                            null,
                            "",
                            new Content("PUT", url + "/clip", Headers.NONE, source),
                            null)
                    .draft(source);
            new Intake(store, outbox.clock, new Random(1)).admit(draft.moving(source), StoreConfig.DEFAULT, null);
        }
        assertThat(outbox.enqueue(url + "/", "-T", "clip", "--move")).isEqualTo(1);
        assertThat(file).doesNotExist();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly(VIDEO);
    }

    @ParameterizedTest
    @ValueSource(strings = {"max_size = \"90kB\"", "max_size = \"200kB\"", "defaults.max_size = \"90kB\""})
    void aFileThatDoesNotFitIsLeftAlone(String config) throws IOException {
        Path file = file("clip", VIDEO);
        Map<String, Object> before = Files.readAttributes(file, "unix:mode,nlink");
        outbox.configure(config);
        assertThat(outbox.call("enqueue", url, "-T", "clip", "--move")
                        .expect(74)
                        .err())
                .contains("max_size");
        assertThat(Files.readAttributes(file, "unix:mode,nlink")).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, 200_000})
    void aFileThatIsOpenForWritingStaysUntilItIsClosed(int size) throws IOException {
        Path file = file("clip", "x".repeat(size));
        Path otherName = Files.createLink(directory.resolve("other"), file);
        FileChannel writer = FileChannel.open(otherName, StandardOpenOption.APPEND);
        try (writer) {
            assertThat(outbox.call("enqueue", url, "-T", "clip", "--move")
                            .expect(65)
                            .err())
                    .contains("open for writing in process "
                            + ProcessHandle.current().pid());
            outbox.call("curl", url, "-T", "clip", "--move").expect(65);
        }
        assertThat(file).hasSize(size);
        assertThat(outbox.count("pending")).isZero();

        closing(FileChannel.open(file, StandardOpenOption.READ));
        outbox.enqueue(url, "-T", "clip", "--move");
        assertThat(file).doesNotExist();
    }

    @Test
    void aFileThatIsMappedForWritingStaysAlthoughItsDescriptorIsClosed() throws IOException {
        Path file = file("clip", VIDEO);
        Path otherName = Files.createLink(directory.resolve("other"), file);
        MappedByteBuffer mapping;
        try (FileChannel channel = FileChannel.open(otherName, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            mapping = channel.map(FileChannel.MapMode.READ_WRITE, 0, VIDEO.length());
        }

        outbox.call("enqueue", url, "-T", "clip", "--move").expect(65);

        mapping.put((byte) 'F');
        assertThat(file).content().startsWith("Frame");
    }

    @ParameterizedTest
    @ValueSource(ints = {100_000, 3_000_000})
    void aFileThatGrowsAfterItsMoveIsKeptWholeAndNotSent(int size) throws IOException {
        file("clip", "x".repeat(size));
        outbox.enqueue(url, "-T", "clip", "--move");
        appendToTheStoredFile();

        assertThat(outbox.call("run").expect(1).err()).contains("grew");

        assertThat(server.requests()).isEmpty();
        assertThat(outbox.call("show", 1, "--body").out()).hasSize(size + 4).endsWith("more");
    }

    @ParameterizedTest
    @ValueSource(ints = {100_000, 3_000_000})
    void aFileThatGrowsWhileTheServerAnswersIsKeptWhole(int size) throws IOException {
        file("clip", "x".repeat(size));
        outbox.enqueue(url, "-T", "clip", "--move");
        server.answer(request -> out -> {
            appendToTheStoredFile();
            return Server.OK.write(out);
        });

        assertThat(outbox.call("run").expect(1).err()).contains("grew");

        assertThat(outbox.call("show", 1, "--body").out()).hasSize(size + 4).endsWith("more");
    }

    @ParameterizedTest
    @ValueSource(ints = {40_000, 100_000})
    void anExportOfAFileThatGrewSaysSoAndHoldsAllOfIt(int size) throws IOException {
        file("clip", "x".repeat(size));
        outbox.enqueue(url, "-T", "clip", "--move");
        appendToTheStoredFile();

        String line = outbox.call("export").ok().out();

        assertThat(line).contains("its file grew").doesNotContain("fails its checksum");
        String whole = "x".repeat(size) + "more";
        assertThat(line).containsAnyOf(whole, Base64.getEncoder().encodeToString(whole.getBytes(UTF_8)));
    }

    @Test
    void aStoredFileThatIsMissingIsCalledMissing() throws IOException {
        file("clip", "x".repeat(100_000));
        outbox.enqueue(url, "-T", "clip", "--move");
        List<Path> files = outbox.storedFiles();
        Files.delete(files.get(files.size() - 1));

        assertThat(outbox.call("export").ok().out()).contains("its file is missing");
        assertThat(outbox.call("run").expect(1).err()).contains("its file is missing");
    }

    /** As a writer would that the move could not see. */
    private void appendToTheStoredFile() throws IOException {
        List<Path> files = outbox.storedFiles();
        Files.writeString(files.get(files.size() - 1), "more", StandardOpenOption.APPEND);
    }
}
