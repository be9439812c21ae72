package outbox.outside;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.cli.args.Flag;
import outbox.cli.curl.CurlOptions;
import outbox.cli.terminal.Terminal;
import outbox.support.Authority;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;

/** The same command line goes to curl and to outbox. Neither the server nor the script may be able to tell. */
@Tag("outside")
class CurlIT extends ProcessScenario {
    /** Words are separated by "|". URL and HOST stand for the server's. */
    private static final List<String> LINES = """
            URL/a|-fsSL|-m|10|--retry|2|--connect-timeout|2.5|-4|--noproxy|*
            URL/a|-d|a=1|--data|@two.txt|--data-raw|@c|--data-binary|@two.txt|--limit-rate|1m|-v
            URL/a|-d||-i|--no-include|--sil
            URL/a|-XPATCH|--json|{"a":|--json|no|-D|head|-o|deep/er/out|--create-dirs
            URL/a|-XPOST|-H|Accept;|-H|no colon|-H|X-Twice: 1|-H|X-Twice: 2|-e|http://from/;auto|-0
            URL/a|-H|@headers|-u|till:p@ss:word|-X|DELETE|-i
            URL/a|--data-urlencode|q=a b&c~*|--data-urlencode|=x=y|--data-urlencode|f@two.txt|--url-query|u=é|--url-query|+r=%41
            URL/a?x=1|-G|-d|y=2|--data-urlencode|z=a/b|-I
            URL/in/|-T|{two.txt,with space.bin}
            URL/a|-T|-|--oauth2-bearer|token
            URL/a|-F|text=plain;cut|-F|f=@"two.txt";type=m/f,"with space.bin"|-F|inline=<two.txt|--form-string|s=@a;b|-F|=bare
            URL/a|-F|n=(;type=multipart/related|-F|=a b ;encoder=base64;headers="X: y"|-F|q=é =;encoder=quoted-printable|-F|=)|-F|a"b=@-;filename="a;b.png"|--form-escape
            URL/400|-d|x|-f|-w|%{http_code} %{exitcode} %{content_type} %header{etag} %{url_effective} %{method} %%\\n
            URL/400|-d|x|--fail-with-body|--fail-early|URL/a
            URL/gzip|--compressed|-r|0-|-n|-w|%{size_download} %{size_header} %{num_headers} %{remote_port}
            URL/a|--netrc-file|.netrc|-b|a=1|-b|jar|-j|-K|options
            URL/a|-c|/dev/null|-b|none|URL/b
            URL/307|-L|-d|x|-i|-w|%{num_redirects}|--max-redirs|3
            URL/303|-L|-d|x|--next|-A|agent/1|--cacert|ca.pem|URL/303|-L|--post302|--post303|-d|y
            URL/digest|--digest|-u|me:pw|--next|-A|agent/1|--cacert|ca.pem|URL/digest|--anyauth|-u|me:pw
            URL/x/../[1-2]/{a,b}|-o|#1#2|--output-dir|.
            URL/x/../[1]|-g|--path-as-is|-O|-R
            URL/a|--remote-name-all|URL/two.txt|-w|%{filename_effective}
            --remote-name-all|--no-remote-name|URL/a|--max-filesize|3
            URL/503|-f|-O
            URL/302|-L|-b|none|-e|;auto
            --url|URL/a|--request-target|*|-X|OPTIONS
            """.lines().toList();

    private static final List<String> PLAIN_ONLY = List.of(
            "-q|--proto-default|http|--|HOST/a",
            "http://a.invalid/a|-x|HOST|-U|me:pw|-d|x",
            "http://a.invalid:PORT/a|--resolve|a.invalid:PORT:127.0.0.1",
            "http://a.invalid/a|--connect-to|::HOST",
            "URL/a|-6|-o|kept");

    private static final List<String> TLS_ONLY =
            List.of("URL/a|-k|--tlsv1.3|-E|device.pem|--key|device.key|--cert-type|PEM|-d|x");

    private Authority authority;

    static Stream<String> plain() {
        return Stream.concat(LINES.stream(), PLAIN_ONLY.stream());
    }

    static Stream<String> secure() {
        return Stream.concat(LINES.stream(), TLS_ONLY.stream());
    }

    @BeforeEach
    void setUpServer() throws Exception {
        authority = new Authority();
        server.answer(CurlIT::answer);
    }

    @Test
    void everyHonouredOptionIsTried() {
        Set<Flag> tried = new HashSet<>();
        Stream.concat(plain(), secure())
                .flatMap(line -> Stream.of(line.split("\\|", -1)))
                .forEach(word -> CurlOptions.table().stream()
                        .map(CurlOptions.Entry::flag)
                        .filter(flag -> flag.mayBeIn(List.of(word)))
                        .forEach(tried::add));

        assertThat(CurlOptions.table())
                .filteredOn(entry -> entry.fate() == CurlOptions.Fate.HONOURED && !tried.contains(entry.flag()))
                .extracting(entry -> entry.flag().name())
                // A signature holds the time, so UploadsIT tries that one. Debian's curl lacks the other.
                .containsOnly("--aws-sigv4", "--out-null");
    }

    @Test
    void everyOptionOfCurlsHasItsFate() {
        List<String> names = Pattern.compile("(?m)^ +(?:-., )?(--[\\w.-]+)")
                .matcher(Programs.run("curl", "--help", "all").out())
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(names)
                .hasSizeGreaterThan(200)
                .filteredOn(name -> !CurlOptions.isKnown(name))
                .containsOnly("--help", "--version");
    }

    @ParameterizedTest
    @MethodSource("plain")
    void overHttp(String line) throws Exception {
        assertThat(observe(line, true)).isEqualTo(observe(line, false));
    }

    @ParameterizedTest
    @MethodSource("secure")
    void overHttpsThroughAResidentRunner(String line) throws Exception {
        server = closing(new Server()
                .answer(CurlIT::answer)
                .start(authority.serverContext("127.0.0.1"), TLS_ONLY.contains(line)));
        closing(outbox.startRunner("--watch"));
        String kept = line.contains("503") ? line : "--keep|" + line.replace("--next", "--next|--keep");
        assertThat(observe(kept, true)).isEqualTo(observe(line, false));
    }

    /** A cookie cannot come from a reply that has not come. */
    @ParameterizedTest
    @MethodSource("secure")
    void afterAnOutageWithItsFilesGone(String line) throws Exception {
        assumeTrue(!line.matches(".*(503|-c\\||--fail-early).*"));
        server = closing(new Server().answer(CurlIT::answer));
        String address = server.url().replace("http:", "https:");
        Path home = run("--keep|" + line.replace("--next", "--next|--keep"), address, true, new ArrayList<>());
        Scratch.delete(home);

        server.start(authority.serverContext("127.0.0.1"), TLS_ONLY.contains(line));
        outbox.call("run", "--now");
        List<String> late = requests(0);
        int before = server.requests().size();
        run(line, address, false, new ArrayList<>());

        assertThat(late).isNotEmpty().isEqualTo(requests(before));
    }

    private List<String> observe(String line, boolean ours) throws Exception {
        int before = server.requests().size();
        List<String> seen = new ArrayList<>();
        Path home = run(line, server.url(), ours, seen);
        seen.addAll(requests(before));
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.toString().matches(".*[.](pem|key)"))
                    .sorted()
                    .toList()) {
                seen.add(home.relativize(file) + ": " + Files.readString(file, ISO_8859_1));
            }
        }
        return seen;
    }

    /** Returns the directory that it ran in. */
    private Path run(String line, String address, boolean ours, List<String> seen) throws Exception {
        InProcess caller = new InProcess(Files.createTempDirectory(directory, "home"));
        Path home = caller.directory;
        Map<String, String> files = Map.of(
                "two.txt",
                "one\r\ntwo\n",
                "with space.bin",
                "\0\1",
                "headers",
                "X-A: 1\r\n\r\nX-B: 2\n",
                ".netrc",
                "machine other login x\nmachine 127.0.0.1\n login me password pw\n",
                "jar",
                "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1\n127.0.0.1\tFALSE\t/a\tFALSE\t9999999999\tlasting\t2\n",
                "options",
                "# more\nheader = \"X-K: a\\tb\"\n-d plain\n");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(home.resolve(file.getKey()), file.getValue());
        }
        Authority.Issued device = authority.issue("EC", "127.0.0.1");
        Authority.writePem(home.resolve("ca.pem"), authority.certificate);
        Authority.writePem(home.resolve("device.pem"), device.certificate());
        Authority.writePem(
                home.resolve("device.key"), new JcaPKCS8Generator(device.keys().getPrivate(), null).generate());

        List<String> words = Driver.words(
                "-A",
                "agent/1",
                "--cacert",
                "ca.pem",
                List.of(line.replace("URL", address)
                        .replace("HOST", "127.0.0.1:PORT")
                        .replace("PORT", "" + server.port())
                        .split("\\|", -1)));
        caller.environment.putAll(Map.of("HOME", home.toString(), "OUTBOX_STORE", outbox.store.toString()));
        // Through a script, since this JVM's locale may garble an argument.
        Path script = Files.writeString(
                Files.createTempFile(directory, "curl", ".sh"),
                "exec curl " + words.stream().map(Terminal::shellWord).collect(Collectors.joining(" ")));
        ProcessBuilder curl = new ProcessBuilder("sh", script.toString()).directory(home.toFile());
        curl.environment().clear();
        curl.environment().putAll(caller.environment);
        Result result = ours
                ? caller.feed("piped\n", "curl", words)
                : Programs.run(curl, Body.of("piped\n").open());
        seen.add((line.contains("-6") && result.code() != 0 ? "failed" : result.code()) + " " + result.out());
        return home;
    }

    private List<String> requests(int from) {
        return server.requests().stream()
                .skip(from)
                .filter(request -> !request.target().contains("portal-check"))
                .map(request -> {
                    Map<String, String> headers = new TreeMap<>(request.headers());
                    headers.keySet().removeAll(List.of("idempotency-key", "connection"));
                    headers.computeIfPresent("content-length", (name, value) -> "given");
                    if (request.text().contains("quoted-printable")) {
                        // curl cannot tell the length of that beforehand.
                        headers.keySet().removeAll(List.of("content-length", "transfer-encoding"));
                    }
                    headers.computeIfPresent(
                            "authorization",
                            (name, value) -> value.startsWith("Digest")
                                    ? value.replaceFirst(".*response=\"(\\w+).*", "$1")
                                    : value);
                    return (request.method() + " " + request.target() + "\n" + headers + "\n" + request.text())
                            .replaceAll("-{8,}[0-9a-zA-Z]{16,}", "BOUNDARY");
                })
                .toList();
    }

    private static Server.Reply answer(Server.Seen request) {
        String path = request.target().replaceFirst(".*/", "");
        if (path.equals("digest") && request.header("Authorization") == null) {
            return Server.reply(401, "", "WWW-Authenticate: Digest realm=\"r\", nonce=\"n\"");
        }
        if (path.equals("gzip")) {
            Body packed = Gzip.of(Body.of("{}"));
            return out -> {
                out.write(
                        ("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: " + packed.length() + "\r\n\r\n")
                                .getBytes(UTF_8));
                packed.writeTo(out);
                return true;
            };
        }
        int status = path.matches("\\d{3}") ? Integer.parseInt(path) : path.contains("portal-check") ? 404 : 200;
        return Server.reply(
                status,
                request.method().equals("HEAD") ? "" : "{\"ok\":1}",
                "Content-Type: application/json",
                "ETag: \"v1\"",
                "Set-Cookie: id=7",
                status / 100 == 3 ? "Location: next" : "Last-Modified: Sun, 06 Nov 2022 08:49:37 GMT");
    }
}
