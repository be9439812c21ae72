package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.support.Driver;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Server;

/** The same command line goes to curl and to outbox, and the server must not be able to tell. */
@Tag("outside")
class CurlIT extends ProcessScenario {
    static Stream<List<String>> commandLines() {
        return Stream.of(
                        "/a|-fsSL|-m|10|--retry|2|--retry-delay|1",
                        "/a|-d|a=1|--data|b=2|--data-raw|@c|--data-binary|@two.txt",
                        "/a|-d|",
                        "/a|-XPATCH|--json|{\"a\":|--json|1}",
                        "/a|--json|{}|-H|Content-Type: application/vnd.api+json|-H|Accept:",
                        "/a|-d|x|-H|Content-Type:|-H|X-Empty;|-H|X-Twice: 1|-H|X-Twice: 2",
                        "/a|-H|@headers|-u|till:p@ss:word|-X|DELETE",
                        "/a|--data-urlencode|q=a b&c~*|--data-urlencode|=x=y|--data-urlencode|plain"
                                + " text|--data-urlencode|f@two.txt|--data-urlencode|@two.txt",
                        "/a?x=1|-G|-d|y=2|--data-urlencode|z=a/b",
                        "/a|-G|-d|y=2|-X|POST",
                        "/in/|-T|two.txt",
                        "|-T|./with space.bin",
                        "/named|-T|two.txt|-X|POST",
                        "/a|-F|text=plain|-F|file=@two.txt|-F|other=@with space.bin|-F|inline=<two.txt",
                        "/a|-F|f=@two.txt;type=text/csv;filename=\"a;b.csv\"|-F|j={};type=application/json|--form-string|s=@a;b",
                        "/a|-F|a\"b=1|-H|Content-Type: multipart/form-data")
                .map(line -> List.of(line.split("\\|", -1)));
    }

    @ParameterizedTest
    @MethodSource("commandLines")
    void theServerGetsTheSameRequest(List<String> words) throws IOException {
        file("two.txt", "one\r\ntwo\n");
        file("with space.bin", "\0\1");
        file("headers", "X-A: 1\r\n\r\nX-B: 2\n");
        List<Object> arguments = List.of("-A", "agent/1", url + words.get(0), words.subList(1, words.size()));
        Programs.run(
                        new ProcessBuilder(Driver.words("curl", "-q", "--noproxy", "*", arguments))
                                .directory(directory.toFile()),
                        InputStream.nullInputStream())
                .ok();
        real.call("send", arguments).ok();
        assertThat(server.requests()).hasSize(2);
        assertThat(essence(server.requests().get(1)))
                .isEqualTo(essence(server.requests().get(0)));
    }

    private static String essence(Server.Seen request) {
        Map<String, String> headers = new TreeMap<>(request.headers());
        headers.keySet().removeAll(List.of("idempotency-key", "connection", "content-length"));
        // Versions of curl differ in the case of the escapes that -G adds.
        String target = Pattern.compile("%..")
                .matcher(request.target())
                .replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT));
        return (request.method() + " " + target + "\n" + headers + "\n" + request.text())
                .replaceAll("-{8,}[0-9a-zA-Z]{16,}", "BOUNDARY");
    }
}
