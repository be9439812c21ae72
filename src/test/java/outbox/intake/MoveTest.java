package outbox.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.config.StoreConfig;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.SourceFile;
import outbox.support.Scenario;
import outbox.support.Scratch;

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
        try (Store store = new Store(new Folder(outbox.store), outbox.clock, notice -> {})) {
            SourceFile source = new SourceFile(file);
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

    @Test
    void aFileThatChangesWhileItIsReadIsRefused() throws IOException {
        Path file = file("clip", VIDEO);
        InputStream slowField = new InputStream() {
            @Override
            public int read() throws IOException {
                Files.writeString(file, "more", StandardOpenOption.APPEND);
                return -1;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return read();
            }
        };
        assertThat(outbox.feed(slowField, "enqueue", url, "-F", "a=@clip", "-F", "b=<-")
                        .expect(65)
                        .err())
                .contains("changed");
        assertThat(outbox.store).doesNotExist();
    }
}
