package outbox.late;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;

class LineProtocolTest {
    /** Marks where a timestamp belongs. */
    private static final String GAP = "@";

    private static String dated(String text) {
        long lines = LineProtocol.countUndated(Body.of(text), new Readings());
        if (lines == 0) {
            return text;
        }
        Body body = DatedBody.of(Body.of(text), lines, 77);
        byte[] bytes = body.bytes();
        assertThat(body.length()).isEqualTo(bytes.length);
        return new String(bytes, UTF_8);
    }

    private static void assertFillsTheGaps(String marked) {
        assertThat(dated(marked.replace(GAP, ""))).isEqualTo(marked.replace(GAP, " 77"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "m v=1@",
                "m v=1@\n",
                "m v=1 5\nm v=2@\nm v=3 -5\nm v=4@",
                "m,a=b,c=d v=1,w=-2.5e+3,x=3i,y=4u,z=.5,t=True,f=F@",
                "my\\ m\\,1,tag\\ key\\==a\\ 5\\,\\= field\\ key\\=\\,=1@",
                "a=b v=1@",
                "m,path=C:\\dir,odd=a\\\\ b v=1@",
                "\"m\",a=\"b \"v\"=1@",
                "m s=\"a 5\"@",
                "m s=\"\",t=\"a,b=c\"@",
                "m s=\"say \\\" 5\"@",
                "m s=\"ends in \\\\\"@\nm v=1 5",
                "m s=\"one\nm v=1\n# three\"@\nm v=2@",
                "# a \"comment v=1\n\n \t\n  m v=1@\n  # another",
                "m   v=1@  \nm v=1   5  \n",
                "m v=1@\r\n\r\nm v=2 5\r\nm v=t@\r",
                "größe,ort=Köln wert=\"ü\"@",
                ""
            })
    void eachLineWithoutATimestampGetsOneAfterItsFields(String marked) {
        assertFillsTheGaps(marked);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "m",
                "m ",
                "m 5",
                "m v",
                "m v=",
                "m =1",
                "m v=1,",
                "m v=1,w",
                ",a=b v=1",
                "m, v=1",
                "m,a v=1",
                "m,a= v=1",
                "m,a=b=c v=1",
                "m v=word",
                "m v=NaN",
                "m v=1.5i",
                "m v=-1u",
                "m v=1e",
                "m v=+1",
                "m v=tRUE",
                "m v=falsey",
                "m v=.",
                "m v=1.2.3",
                "m v=1 -",
                "m v=1 soon",
                "m v=1 5 6",
                "m v=1 5.0",
                "m v=1\t",
                "m v=1 \t",
                "m v=1\rm v=2",
                "m s=\"open",
                "m s=\"a\"b",
                "m s=\"a\\\"",
                "m s=\"a\"\r\n",
                "m\\\nn v=1",
                "m v={{bound}}",
                "name=a b&v=1&w=2",
                "{\"text\": \"a b=1\"}"
            })
    void oneLineThatDoesNotParseLeavesTheWholeBodyAlone(String bad) {
        String body = "good v=1\n" + bad;
        assertThat(dated(body)).isEqualTo(body);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            m v=1         | m v=2         | true
            m,a=1,b=2 v=1 | m,b=2,a=1 v=2 | true
            m v=1,w=1     | m x=1,w=2     | true
            m v=1         | m w=1         | false
            m v=1         | n v=1         | false
            m v=1         | m v=2 5       | false
            m,a=1,b=2 v=1 | m,a=2,b=1 v=1 | false
            """)
    void onlyTheSameFieldOfTheSameSeriesIsARepeat(String first, String second, boolean expected) {
        Readings readings = new Readings();
        LineProtocol.countUndated(Body.of(first + "\n" + second), readings);
        assertThat(readings.hasRepeat()).isEqualTo(expected);
    }

    @Test
    void aGridOfSimilarTagsHasNoRepeat() {
        String grid = IntStream.range(0, 10_000)
                .mapToObj(cell -> "m,x=" + cell / 100 + ",y=" + cell % 100 + " a=1,b=1")
                .collect(Collectors.joining("\n"));
        Readings readings = new Readings();
        LineProtocol.countUndated(Body.of(grid), readings);
        assertThat(readings.distinct()).hasSize(20_000);
    }

    @Test
    void generatedBodiesGetTheirTimestampsAndNothingElse() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            // Some are longer than the parser's buffer, and than a body that is made at once.
            int lines = round % 100 == 0 ? 3000 : random.nextInt(6);
            String marked = Stream.generate(() -> line(random)).limit(lines).collect(Collectors.joining("\n"));
            assertFillsTheGaps(marked);
        }
    }

    @Test
    void aBodyWithRandomEditsIsLeftAloneOrLacksNoTimestampAfterwards() {
        Random random = new Random(2);
        int changed = 0;
        for (int round = 0; round < 5000; round++) {
            StringBuilder text = new StringBuilder((line(random) + "\n" + line(random)).replace(GAP, ""));
            text.insert(random.nextInt(text.length()), pick(random, " ", ",", "=", "\"", "\\", "\n", "\r", "#"));
            String once = dated(text.toString());
            assertThat(once.replace(" 77", "")).isEqualTo(text.toString());
            assertThat(LineProtocol.countUndated(Body.of(once), new Readings()))
                    .as(once)
                    .isZero();
            changed += once.contentEquals(text) ? 0 : 1;
        }
        assertThat(changed).isBetween(500, 4500);
    }

    @Test
    void aBodyIsDatedAsItIsReadHoweverLongItsLines() {
        Body megabyte = Body.of("x".repeat(1 << 20));
        Body string = Body.join(Collections.nCopies(3, megabyte));
        Body body = Body.join(List.of(Body.of("m s=\""), string, Body.of("\"\nm v=1")));
        Body expected = Body.join(List.of(Body.of("m s=\""), string, Body.of("\" 77\nm v=1 77")));
        Body dated = DatedBody.of(body, LineProtocol.countUndated(body, new Readings()), 77);
        assertThat(dated).isInstanceOf(DatedBody.class);
        assertThat(dated.length()).isEqualTo(expected.length());
        assertThat(dated.checksum()).isEqualTo(expected.checksum());
    }

    private static String line(Random random) {
        if (random.nextInt(8) == 0) {
            return pick(random, "", "  ", "# v=1", " #\"");
        }
        StringBuilder line = new StringBuilder(pick(random, "", "", " ", "\t") + name(random));
        for (int tags = random.nextInt(3); tags > 0; tags--) {
            line.append(',').append(name(random)).append('=').append(name(random));
        }
        line.append(pick(random, " ", "  ")).append(field(random));
        for (int more = random.nextInt(3); more > 0; more--) {
            line.append(',').append(field(random));
        }
        return line + pick(random, GAP, GAP, " 5", "  -1700000000") + pick(random, "", "", " ", " \r");
    }

    private static String field(Random random) {
        String string = '"' + several(random, "a", " ", " 5", ",", "=", "\n", "\r\n", "#", "\\\"", "\\\\", "\\n") + '"';
        return name(random) + "=" + pick(random, string, string, "1", "-0.5", "1e9", "3i", "3u", "t", "FALSE");
    }

    private static String name(Random random) {
        return "n" + several(random, "a", "5", "é", "#", "\"", "\\ ", "\\,", "\\=", "\\x");
    }

    private static String several(Random random, String... pieces) {
        return Stream.generate(() -> pick(random, pieces))
                .limit(random.nextInt(5))
                .collect(Collectors.joining());
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
