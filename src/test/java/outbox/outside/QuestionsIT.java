package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Server;

/** The hand-over to the installed curl, from real shells. */
@Tag("outside")
class QuestionsIT extends ProcessScenario {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            false; a=$(outbox curl -s "$DOWN?t=1")
            false; outbox curl -s "$DOWN?t=1" > answer
            false; a=$(outbox curl -s -o /dev/null -w '%{http_code}' "$DOWN?t=1")
            false; outbox curl -s -o /dev/null -D - "$DOWN?t=1" | cat
            true ; a=$(outbox curl -s "$DOWN?t=1" 2>&1)
            true ; outbox curl -s "$DOWN?t=1" > /dev/null
            true ; outbox curl -s "$DOWN?t=1" >> log
            true ; outbox curl -s "$DOWN?t=1" > log 2>&1
            true ; a=$(outbox curl -s -o /dev/null "$DOWN?t=1")
            """)
    void aGetWithAQueryIsKeptUnlessTheScriptTakesItsAnswer(boolean kept, String script) throws IOException {
        real.environment.put("DOWN", closing(new Server()).url());
        bash(script);
        assertThat(outbox.count("pending")).isEqualTo(kept ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo 'user = a:b' | CURL -s -K - $URL",
                "CURL -s -K <(echo 'user = a:b') $URL",
                "CURL -s -H @<(echo 'X-Token: t') $URL",
                "echo grant_type=password | CURL -s -d @- $URL",
                "printf 'first\\nsecond\\n' | { CURL -s $URL; cat; }",
                "CURL -s $URL -o /dev/fd/3 3>&1 >/dev/null",
                "CURL -s --proto =http -w '%{size_request} %{num_certs}' $URL 2>&1",
                "CURL -s --bogus $URL 2>&1; echo $?",
                "CURL -s -c jar -d port=/dev/fd/5 --data-raw @/dev/fd/6 $URL",
                "echo referer > .curlrc; HOME=. CURL -s $URL",
                "echo local > file; CURL -s file://$PWD/file"
            })
    void neitherTheScriptNorTheServerCanTellAQuestionFromCurls(String script) throws IOException {
        server.answer(request -> Server.reply(200, request.headers() + request.text()));
        assertThat(bash(script.replace("CURL", "outbox --store store curl")).out())
                .isNotEmpty()
                .isEqualTo(bash(script.replace("CURL", "curl")).out());
    }

    @Test
    void aStreamThatOutgrowsTheStoreReachesTheServerWhole() throws IOException {
        outbox.configure("max_size = \"1MiB\"");
        Result result =
                bash("seq 500000 | tee sent | outbox curl -fsS -T - $URL").ok();

        assertThat(result.err()).contains("sent once without being kept");
        assertThat(server.writes()).singleElement().satisfies(request -> {
            assertThat(request.header("User-Agent")).startsWith("curl/");
            assertThat(request.body().bytes()).isEqualTo(Files.readAllBytes(directory.resolve("sent")));
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ln -s outbox bin/curl",
                "printf '#!/bin/sh\\nexec outbox curl \"$@\"' > bin/curl",
                "printf '#!/bin/sh\\nq=out; exec ${q}box --store store \"curl\" --keep \"$@\"' > bin/curl"
            })
    void aCurlThatLeadsBackToOutboxIsPassedOver(String wrap) throws IOException {
        server.answer(request -> Server.reply(200, request.header("User-Agent")));
        assertThat(bash(wrap + "; chmod +x bin/curl; outbox curl -s $URL").ok().out())
                .startsWith("curl/");
        assertThat(bash("curl -s $URL -d x").ok().out()).startsWith("outbox/");
    }

    @ParameterizedTest
    @CsvSource({"TERM, 143", "HUP, 129", "KILL, 137"})
    void aSignalEndsCurlToo(String signal, int exit) {
        server.answer(request -> Server.HANG);
        Programs.Daemon call = closing(real.start("curl", url));
        Driver.until(
                () -> !server.requests().isEmpty() && call.process().children().count() == 2);
        List<ProcessHandle> children = call.process().children().toList();

        Programs.run("sh", "-c", "kill -" + signal + " " + call.process().pid()).ok();
        assertThat(call.exitCode()).isEqualTo(exit);
        Driver.until(
                () -> children.stream().allMatch(child -> child.info().command().isEmpty()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"-T <(seq 500000)", "-F log=@<(seq 500000)", "-F 'log=</dev/fd/7;type=text/csv' 7< <(seq 500000)"
            })
    void aSubstitutedProcessReachesTheServerThoughTheStoreIsUnusable(String body) throws IOException {
        Result result = bash("touch file; outbox --store file/store curl -fsS $URL/log " + body)
                .ok();

        assertThat(result.err()).contains("sent once without being kept").doesNotContain("..");
        assertThat(server.writes())
                .singleElement()
                .satisfies(request ->
                        assertThat(request.text()).containsOnlyOnce("1\n2\n3\n").contains("499999\n500000\n"));
    }

    @Test
    void aFormsFileFromAPipeHasCurlsTypeThoughTheStoreIsUnusable() throws IOException {
        bash("touch file; outbox --store file/store curl -fsS $URL/log -F log=@<(echo x)")
                .ok();

        assertThat(server.writes().get(0).text()).contains("Content-Type: application/octet-stream");
    }

    @Test
    void aWriteIsKeptInSpiteOfAWrongLineInCurlrc() throws IOException {
        real.environment.put("DOWN", closing(new Server()).url());
        Result result = bash("echo bogus > .curlrc; CURL_HOME=. outbox curl -sS -d x $DOWN")
                .ok();

        assertThat(result.err()).contains(".curlrc, line 1: unknown option --bogus");
        assertThat(outbox.count("pending")).isEqualTo(1);
    }

    @Test
    void curlrcIsLeftUnreadAfterEitherWayToNameTheStore() throws IOException {
        bash("echo 'header = X-Rc:1' > .curlrc; export CURL_HOME=.; outbox --store=a curl -q -d x $URL"
                        + " && outbox --store b curl -q -d x $URL")
                .ok();

        assertThat(server.writes()).hasSize(2).allMatch(write -> write.header("X-Rc") == null);
    }

    @Test
    void curlIsNotGivenAFileWithOutboxsOwnOptions() throws IOException {
        assertThat(bash("echo no-keep > options; outbox curl -K options -d x $URL")
                        .ok()
                        .err())
                .isEmpty();
        assertThat(server.writes()).hasSize(1);
    }

    @Test
    void aLinkNamedCurlGivesCurlsVersion() throws IOException {
        assertThat(bash("ln -s outbox bin/curl; curl --version").ok().out()).startsWith("curl ");
    }

    private Result bash(String script) throws IOException {
        Path bin = Files.createDirectories(directory.resolve("bin"));
        if (!Files.exists(bin.resolve("outbox"))) {
            Files.createSymbolicLink(bin.resolve("outbox"), Launcher.SCRIPT);
        }
        ProcessBuilder builder = real.builder().command("bash", "-c", script);
        builder.environment().put("PATH", bin + ":" + System.getenv("PATH"));
        builder.environment().put("URL", url);
        return Programs.run(builder, InputStream.nullInputStream());
    }
}
