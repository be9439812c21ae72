package outbox.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Scenario;

class LinesTest extends Scenario {
    /** What arrives, joined by spaces. The input comes a byte at a time, and then all at once. */
    private String sent(byte[] input, int code, String flag) {
        InputStream trickle = new FilterInputStream(new ByteArrayInputStream(input)) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return in.read(bytes, offset, Math.min(length, 1));
            }
        };
        for (InputStream in : List.of(trickle, new ByteArrayInputStream(input))) {
            outbox.feed(in, "enqueue", url, "--lines", flag, "@-").expect(code);
        }
        outbox.call("run").ok();
        List<String> bodies = server.bodies();
        assertThat(bodies.subList(bodies.size() / 2, bodies.size())).isEqualTo(bodies.subList(0, bodies.size() / 2));
        return String.join(" ", bodies.subList(0, bodies.size() / 2));
    }

    /** A "/" is a line end, a "~" a NUL, and a "'" a double quote. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {/ 'a': [/  7/ ]/}/{/ 'b': '}'/}/      | 0  | {/ 'a': [/  7/ ]/} {/ 'b': '}'/}
            [/{'n':1},/ 2.50, 'a,]',/[3]/]/[4]     | 0  | {'n':1} 2.50 'a,]' [3] 4
            {/ 'a': 1/}/{/ 'b': [/~~{/ 'c': 3/}    | 65 | {/ 'a': 1/} {/ 'c': 3/}
            {/ 'a': 'cut/ 'b': 2/}/{/ 'c': 3/}     | 65 | {/ 'c': 3/}
            {/ 'a': 1/{/ 'c': 3/}/error 404 here   | 65 | {/ 'c': 3/}
            [/1,/23                                | 65 | 1
            {'a':1}/{/ 'b': [/  7/ ]/}/{'c':3}     | 65 | {'a':1} {'c':3}
            {'rows':[/{'x':1},/{'x':2}/]}/5        | 65 | 5
            {'a':/{'b':2}/                         | 65 | {'b':2}
            ~~{'a':1}~/~~~/{'b':2}                 | 0  | {'a':1} {'b':2}
            """)
    void noFragmentOfJsonIsSentAsARecord(String input, int code, String expected) {
        UnaryOperator<String> spelt =
                text -> text.replace('/', '\n').replace('~', '\0').replace('\'', '"');

        assertThat(sent(spelt.apply(input).getBytes(UTF_8), code, "--json")).isEqualTo(spelt.apply(expected));
    }

    @Test
    void aLineThatAPowerCutRanIntoTheNextIsParked() {
        assertThat(sent("t=1\nt=\0\0\0t=3\nt=4\0\0".getBytes(UTF_8), 65, "-d")).isEqualTo("t=1 t=4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
    void utf16IsSentAsUtf8(String charset) throws IOException {
        assertThat(sent("\ufeffMálaga\r\n🌧\r\n".getBytes(charset), 0, "-d")).isEqualTo("Málaga 🌧");

        outbox.feed(new ByteArrayInputStream("\ufeff[\"é\"]".getBytes(charset)), "send", url, "--json", "@-")
                .ok();
        assertThat(server.bodies()).endsWith("[\"é\"]");
    }
}
