package outbox.spool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

class SpoolTest extends SpoolScenario {
    @Test
    void filesGoOldestFirstUnderTheirPathsWithTheirTypes() throws IOException {
        kind(spool(""));
        put("day 2/fox.JPG", "second", 2);
        put("z.mp4", "x".repeat(100_000), 1);
        put("empty", "", 3);

        outbox.call("run").ok();

        assertThat(server.writes())
                .extracting(Server.Seen::method, Server.Seen::target, seen -> seen.header("Content-Type"))
                .containsExactly(
                        tuple("PUT", "/z.mp4", "video/mp4"),
                        tuple("PUT", "/day%202/fox.JPG", "image/jpeg"),
                        tuple("PUT", "/empty", null));
        assertThat(server.bodies()).containsExactly("x".repeat(100_000), "second", "");
        assertThat(Scratch.names(folder)).containsExactly("day 2");
    }

    @Test
    void aNameStaysTextAndTheKindsTypeWins() throws IOException {
        kind(spool(", as = 'in/{{path}}'"), "headers = { Content-Type = 'text/x-raw' }");
        put("a#b?c%2e..\n{{time}}$1.txt", "x", 1);

        outbox.call("run").ok();

        assertThat(targets()).containsExactly("/in/a%23b%3Fc%252e..%0A%7B%7Btime%7D%7D%241.txt");
        assertThat(server.writes().get(0).header("Content-Type")).isEqualTo("text/x-raw");
    }

    @Test
    void aNameThatIsUsedAgainIsToldApartByItsTime() throws IOException {
        kind(spool(", as = '{{time}}-{{name}}'"));
        for (int turn = 0; turn < 2; turn++) {
            put("dcim/1.jpg", "same", turn);
            outbox.call("run").ok();
        }

        assertThat(targets()).containsExactly("/20250314T091502.250Z-1.jpg", "/20250314T091503.250Z-1.jpg");
    }

    @ParameterizedTest
    @CsvSource({"{{folder}}/t-{{name}}, ''", "in/{{folder}}/t-{{name}}, /in"})
    void theFolderIsKeptAndLeavesNoSlashForAFileAtTheTop(String as, String prefix) throws IOException {
        kind(spool(", as = '" + as + "'"));
        put("a/b/1.jpg", "x", 1);
        put("2.jpg", "x", 2);

        outbox.call("run").ok();

        assertThat(targets()).containsExactlyInAnyOrder(prefix + "/a/b/t-1.jpg", prefix + "/t-2.jpg");
    }

    @Test
    void aCommandLearnsTheName() throws IOException {
        Path out = directory.resolve("out");
        outbox.configure(
                "[kinds.c]\nexec = ['sh', '-c', 'echo \"$OUTBOX_FILE_NAME $(cat)\" > " + out + "']\n" + spool(""));
        put("a b/c.txt", "text", 1);

        outbox.call("run").ok();

        assertThat(out).hasContent("a b/c.txt text");
    }

    @Test
    void tusGetsTheNameInItsMetadata() throws IOException {
        kind(spool(""), "upload = 'tus'");
        server.answer(request -> Server.status(503));
        put("a/b.mp4", "text", 1);

        outbox.call("run");

        assertThat(targets()).containsExactly("/");
        assertThat(server.writes().get(0).header("Upload-Metadata"))
                .isEqualTo("filename YS9iLm1wNA==,filetype dmlkZW8vbXA0");
    }

    @Test
    void whatIsHiddenUnfinishedOpenOrNoPlainFileIsLeftAlone() throws IOException {
        kind(spool(""));
        for (String name : List.of(".a", ".git/a", "a.tmp", "a.PART", "b.tmp/a")) {
            put(name, "no", 1);
        }
        Files.createSymbolicLink(folder.resolve("link"), file("private", "no"));
        Files.createSymbolicLink(folder.resolve("up"), directory);
        Programs.run("mkfifo", folder.resolve("pipe")).ok();
        FileChannel writer = closing(FileChannel.open(put("open", "later", 1), StandardOpenOption.APPEND));

        assertThat(outbox.call("run").ok().all()).doesNotContain("camera");
        assertThat(server.requests()).isEmpty();

        writer.close();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"max_pending = 2", "max_pending = 2\noverflow = 'drop-oldest'", "max_size = '9B'"})
    void whatDoesNotFitWaitsInTheFolderAndIsNoRefusal(String cap) throws IOException {
        kind(spool(""), cap);
        for (int turn = 0; turn < 5; turn++) {
            put("f" + turn, "body", turn);
        }
        outbox.call("pause").ok();

        outbox.call("run");
        assertThat(Scratch.names(folder)).containsOnly("f2", "f3", "f4");
        assertThat(outbox.call("log").ok().out()).doesNotContain("refused", "drop", "fault");

        outbox.call("resume").ok();
        outbox.call("run").ok();
        assertThat(targets()).containsExactly("/f0", "/f1", "/f2", "/f3", "/f4");
    }

    @Test
    void aFileThatCanNeverFitIsOneFaultAndHoldsUpNoOther() throws IOException {
        kind(spool(""), "max_size = '10B'");
        put("large", "x".repeat(11), 1);
        put("small", "x", 2);

        assertThat(outbox.call("run").err()).containsOnlyOnce("too large");
        outbox.call("run");

        assertThat(targets()).containsExactly("/small");
        assertThat(outbox.call("status").all()).containsOnlyOnce("too large");
        assertThat(outbox.call("log").out()).containsOnlyOnce("too large");

        kind(spool(""));
        outbox.call("run").ok();
        assertThat(targets()).containsExactly("/small", "/large");
        assertThat(outbox.call("status").all()).doesNotContain("too large");
    }

    @Test
    void manyNamesThatAreNotUtf8AreAFewFaultsAndStopNothing() throws IOException {
        kind(spool(""));
        String script = "cd \"$0\"; for n in $(seq 30); do : > \"$(printf 'caf\\351')$n\"; done";
        Programs.run("sh", "-c", script, folder).ok();
        closing(() -> Programs.run("rm", "-r", folder).ok());
        put("good", "x", 1);

        outbox.call("run");

        assertThat(targets()).containsExactly("/good");
        assertThat(outbox.call("log").out().lines().filter(line -> line.contains("not UTF-8")))
                .hasSize(KindSpool.MOST_FAULTS);
        assertThat(outbox.call("log").out()).contains("more files");
    }

    @Test
    void aMissingFolderAndANameWithDotsAreFaults() throws IOException {
        kind(spool(""));
        Files.delete(folder);
        assertThat(outbox.call("run").err()).contains(folder + ": cannot read the folder");

        Path dots = put("a\\..\\..\\b", "x", 1);
        assertThat(outbox.call("run").err()).contains("rename it");
        assertThat(dots).exists();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            [kinds.a];url='http://h';spool='DIR'                              | may not contain the store
            [kinds.a];url='http://h';spool='inner'                            | may not contain the store
            [kinds.a];url='http://h';spool='DIR/link/not/yet'                 | may not contain the store
            [kinds.a];spool='DIR/c'                                           | kinds.a.spool: its files have nowhere
            [defaults];url='http://h';spool='DIR/c'                           | defaults.spool
            [kinds.a];url='http://h';spool='DIR/c';batch={}                   | cannot go with batch
            [kinds.a];url='http://h';spool='DIR/c';follow='DIR/c/*.csv'       | would take away the files
            [kinds.a];url='http://h';spool='DIR/c';stamp={at='time'}          | cannot go with stamp
            [defaults];url='http://h';[kinds.a];spool='DIR/c';[kinds.b];spool='DIR/c/d' | of the kind a
            [kinds.a];url='http://h';spool={path='DIR/c',as='{{date}}'}       | spool.as: may hold only
            [kinds.a];url='http://h';spool={path='DIR/c',as='../{{name}}'}    | spool.as: may not have
            [kinds.a];url='http://h';spool={path='DIR/c',as='{{name}}/'}      | spool.as: must be a relative path
            [kinds.a];url='http://h';spool={path='DIR/c',as='x/{{folder}}'}   | spool.as: must be a relative path
            [kinds.a];url='http://h';spool={path='DIR/c',as='..{{folder}}/x'} | spool.as: may not have
            [kinds.a];url='http://h';spool={settle='1s'}                      | spool.path: is missing
            [kinds.a];url='http://h';upload='webdav';piece='6MiB'             | only with upload by tus or s3
            """)
    void aConfigThatCannotWorkIsRefused(String toml, String message) throws IOException {
        outbox.configure(toml.replace(';', '\n').replace("DIR", directory.toString()));
        Files.createSymbolicLink(directory.resolve("link"), outbox.store);

        assertThat(outbox.call("config").expect(78).err()).contains(message);
    }

    @Test
    void theKeyIsPrintedInBothForms() {
        kind("spool = '/var/camera'");
        assertThat(outbox.call("config").ok().out()).contains("spool = \"/var/camera\"");

        kind("spool = { path = '/var/camera' }");
        assertThat(outbox.call("config").ok().out())
                .contains("spool = { path = \"/var/camera\", settle = \"30s\", as = \"{{path}}\" }");
    }
}
