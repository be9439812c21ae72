package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static outbox.lab.fuzz.FuzzTarget.refusesCleanly;

import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import outbox.body.Body;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.cli.terminal.Output;
import outbox.lab.fuzz.FuzzTarget;
import outbox.support.SkewedClock;
import outbox.util.Failure;

/** Fuzz targets for curl's command line, which has a word on each line. It is only read, and curl is never started. */
public final class CurlFuzz {
    private static final String PIPE = "x/fd/x";

    private CurlFuzz() {}

    public static List<FuzzTarget> targets() {
        List<Body> examples = FuzzTarget.texts(
                "-fsSG\nhttp://a.test/b?c=d\n--data-urlencode\ne@" + PIPE
                        + "\n-o\nf\n--next\n--no-fail\n-XHEAD\nhttp://a.test",
                "-F\na=@" + PIPE + ";filename=b\n-H\nIdempotency-Key: k\n-c\njar\n--url\nhttp://a.test",
                "-T\n" + PIPE + "\nhttp://a.test/b\n-d\ngrant_type=a\n--expand-json\n{}\n-K\n-");
        return List.of(
                new FuzzTarget("curl", scratch -> input -> read(words(input), scratch), examples),
                FuzzTarget.ofText("cookies", CookieDate::parse, "Wed, 21-Oct-26 07:28:00 GMT"));
    }

    /** Only plain URLs and the pipe keep their slashes, so no word names a file outside the scratch folder. */
    private static List<String> words(byte[] input) {
        List<String> words = new ArrayList<>(List.of("-q"));
        for (String word : new String(input, UTF_8).replace('\0', '_').split("\n", -1)) {
            boolean plainUrl = word.matches("http://[\\w./?=&#%-]*");
            words.add(plainUrl ? word : word.replace('/', '_').replace(PIPE.replace('/', '_'), PIPE));
        }
        return words;
    }

    /** Only a clear refusal may be thrown. Each URL gets a verdict, and curl gets no word that was not given. */
    private static void read(List<String> words, Path scratch) {
        Output nowhere = new Output(OutputStream.nullOutputStream(), 0);
        Inputs inputs = new Inputs(scratch, InputStream.nullInputStream());
        ProcessContext host = new ProcessContext(
                Map.of(), scratch, inputs, nowhere, nowhere, new SkewedClock(), new Random(1), stop -> {});
        refusesCleanly(() -> {
            CurlGrammar.Parsed line =
                    CurlGrammar.parse(words, RequestFlags.with(CurlOptions.Scope.CURL, KeepFlags.all()), host);
            assertThat(words).containsSubsequence(line.forCurl());
            List<List<Boolean>> verdicts = Questions.in(line.arguments(), host).byPart();
            // A part without a URL stands for its kind's.
            assertThat(verdicts.stream().map(List::size))
                    .containsExactlyElementsOf(CurlGrammar.parts(line.arguments()).stream()
                            .map(part -> RequestFlags.urls(part).size())
                            .toList());
            handOver(line);
        });
    }

    /** Moving a pipe to stdin changes one word, or none if it cannot be done. */
    private static void handOver(CurlGrammar.Parsed line) {
        List<String> words = new ArrayList<>(line.forCurl());
        boolean moved = ask("moveToStdin", List.of(PIPE), words, line.arguments());
        long changed = IntStream.range(0, words.size())
                .filter(i -> !words.get(i).equals(line.forCurl().get(i)))
                .count();
        assertThat(changed).isEqualTo(moved ? 1 : 0);
        for (String word : words) {
            assertThat(ask("isText", word, line.arguments()) && !word.contains("/fd/"))
                    .isFalse();
        }
    }

    /** {@link SystemCurl} offers its reading only together with starting curl. */
    private static boolean ask(String name, Object... arguments) {
        Method method = Stream.of(SystemCurl.class.getDeclaredMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow();
        method.setAccessible(true);
        try {
            return (Boolean) method.invoke(null, arguments);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof Failure refusal ? refusal : new IllegalStateException(e);
        }
    }
}
