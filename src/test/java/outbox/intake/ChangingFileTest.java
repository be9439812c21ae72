package outbox.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import outbox.store.files.SourceFile;
import outbox.support.Result;
import outbox.support.Scenario;

/** A file that changes between being named and being stored. */
class ChangingFileTest extends Scenario {
    private static final String LOG = "line\n".repeat(40_000);

    enum Change {
        GROWS,
        SHRINKS,
        IS_CUT_AND_WRITTEN_FURTHER,
        IS_REPLACED,
        IS_REMOVED;

        void apply(Path file) throws IOException {
            switch (this) {
                case GROWS -> Files.writeString(file, "more", StandardOpenOption.APPEND);
                case SHRINKS -> Files.writeString(file, LOG.substring(5));
                case IS_CUT_AND_WRITTEN_FURTHER -> Files.writeString(file, "next\n".repeat(50_000));
                case IS_REPLACED ->
                    Files.move(
                            Files.writeString(file.resolveSibling("new"), "head\n" + LOG),
                            file,
                            StandardCopyOption.REPLACE_EXISTING);
                case IS_REMOVED -> Files.delete(file);
            }
        }
    }

    /** The second field is read after the first is named, and before it is read. */
    private Result enqueueWhileIt(Change change) throws IOException {
        Path file = file("log", LOG);
        InputStream secondField = new InputStream() {
            @Override
            public int read() throws IOException {
                change.apply(file);
                return -1;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return read();
            }
        };
        return outbox.feed(secondField, "enqueue", url, "--key", "k", "-F", "a=@log", "-F", "b=<-");
    }

    @Test
    void aLogThatGrowsIsStoredAsItWas() throws IOException {
        long id = enqueueWhileIt(Change.GROWS).id();
        assertThat(outbox.call("show", id, "--body").out()).contains("\r\n" + LOG + "\r\n--");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "GROWS")
    void aFileThatLosesWhatItHeldIsRefused(Change change) throws IOException {
        assertThat(enqueueWhileIt(change).expect(65).err()).contains("changed");
        assertThat(outbox.count("pending")).isZero();
    }

    @Test
    void aRewriteBehindTheReaderIsNotTakenForGrowth() throws IOException {
        Path file = file("log", LOG);
        try (InputStream in = SourceFile.of(file).open()) {
            assertThat(in.read()).isEqualTo('l');
            Files.writeString(file, "LINE\n".repeat(30_000) + LOG);

            assertThatThrownBy(in::readAllBytes).hasMessageContaining("changed");
        }
    }
}
