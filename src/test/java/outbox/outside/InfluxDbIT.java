package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.InfluxDb;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scenario;

@Tag("outside")
class InfluxDbIT extends Scenario {
    private static final Map<String, ChronoUnit> PRECISIONS = Map.of(
            "", ChronoUnit.MILLIS,
            "n", ChronoUnit.MILLIS,
            "ns", ChronoUnit.MILLIS,
            "u", ChronoUnit.MILLIS,
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS);

    /** Each of these gets a timestamp. */
    private static final List<String> ODD = List.of(
            "a v=1,w=-2.5e+3,x=3i,z=.5,y=5.,t=True,f=F",
            "b\\ c\\,d,tag\\ key\\==a\\ 5\\,\\= field\\ key\\=\\,=1",
            "c=d v=1",
            "d,path=C:\\dir,odd=a\\\\ b v=1",
            "\"e\",a=\"b \"v\"=1",
            "f s=\"a 5\",empty=\"\",t=\"a,b=c\"",
            "g s=\"say \\\" 5\",t=\"\\n\"",
            "h s=\"ends in \\\\\"\nh2 v=1",
            "i s=\"one\ni v=1\n# three\r\n\"\ni2 v=2\n",
            "# a \"comment v=1\n\n \t\n \tj,a=b v=1\n  # another",
            "k   v=1  \nk2 \tv=1 ",
            "größe,ort=Köln wert=\"ü\"",
            "l#,#=# #=1");

    /** InfluxDB refuses these, or a line of them, or takes them by accident. */
    private static final List<String> MALFORMED = List.of(
            "m v=1\r\n",
            "n s=\"a\"\r\n",
            "o v=1 \t",
            "p s=\"a\"b",
            "q v=1\nq2 v=",
            "r v=3u",
            "s v=1 5 6",
            "t\\\nu v=1",
            "u,a=b\\\\ v=1",
            "v v=1e999",
            "w,a=1,a=2 v=1",
            "# x=\"open\nx v=1");

    private final int port = Programs.freePort();
    private final String write = "http://127.0.0.1:" + port + "/write?db=";

    private static JsonNode series(Result result) {
        return result.row().at("/results/0/series");
    }

    @Test
    void aBacklogArrivesWithItsOwnTimesInEachPrecision() throws IOException {
        Map<String, List<Instant>> expected = new HashMap<>();
        for (int reading = 0; reading < 3; reading++) {
            for (Map.Entry<String, ChronoUnit> precision : PRECISIONS.entrySet()) {
                String name = precision.getKey();
                long id = outbox.enqueue(write + "site&precision=" + name, "-d", "in_" + name + " v=" + reading);
                Instant enqueued = Instant.parse(field(id, "enqueued_at"));
                expected.computeIfAbsent(name, any -> new ArrayList<>())
                        .add(enqueued.truncatedTo(precision.getValue()));
            }
            outbox.call("run").expect(75);
            outbox.clock.advance(Duration.ofHours(2));
        }
        InfluxDb influx = closing(new InfluxDb(directory, port));
        outbox.call("run", "--now").ok();
        for (String name : PRECISIONS.keySet()) {
            List<Instant> stored = new ArrayList<>();
            for (JsonNode point :
                    series(influx.query("SELECT v FROM in_" + name)).at("/0/values")) {
                stored.add(Instant.EPOCH.plusNanos(point.get(0).asLong()).truncatedTo(ChronoUnit.MILLIS));
            }
            assertThat(stored).as(name).isEqualTo(expected.get(name));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ns", "u"})
    void noReadingOfABurstOverwritesAnother(String precision) throws IOException {
        outbox.configure("[kinds.sensor]\nurl = \"" + write + "site&precision=" + precision
                + "\"\nbatch = { size = 5000, format = \"lines\" }\ngzip = true");
        List<String> numbers = Driver.numbers(10_000);
        outbox.enqueueLines(numbers.stream().map(n -> "tank level=" + n + "i").toList(), "--kind", "sensor");
        outbox.call("run").expect(75);
        InfluxDb influx = closing(new InfluxDb(directory, port));
        outbox.call("run", "--now").ok();
        assertThat(series(influx.query("SELECT level FROM tank")).at("/0/values"))
                .extracting(point -> point.get(1).asText())
                .isEqualTo(numbers);
    }

    @Test
    void oddLinesGiveTheSameStatusesAndFieldsAsFromPlainCurl() throws IOException {
        InfluxDb influx = closing(new InfluxDb(directory, port));
        influx.query("CREATE DATABASE plain");
        // A point that is dated a day back can only have its time from outbox.
        outbox.clock.jump(Duration.ofDays(-1));
        sendBothWays(ODD);
        assertThat(points(influx, "site", "WHERE time < now() - 1h"))
                .hasSize(16)
                .isEqualTo(points(influx, "plain", ""));
        sendBothWays(MALFORMED);
        assertThat(points(influx, "site", "")).isEqualTo(points(influx, "plain", ""));
    }

    private void sendBothWays(List<String> bodies) throws IOException {
        for (String body : bodies) {
            List<String> flags =
                    List.of("-s", "-o", "/dev/null", "-w", "%{http_code}", "--data-binary", "@" + file("body", body));
            assertThat(outbox.call("curl", flags, write + "site").out())
                    .as(body)
                    .isEqualTo(Programs.run("curl", "--noproxy", "*", flags, write + "plain")
                            .out());
        }
    }

    /** Each series with its tags and fields, and without its times. */
    private static JsonNode points(InfluxDb influx, String database, String condition) {
        JsonNode all = series(influx.query("SELECT * FROM " + database + ".autogen./.*/ " + condition));
        for (JsonNode series : all) {
            series.get("values").forEach(point -> ((ArrayNode) point).remove(0));
        }
        return all;
    }
}
