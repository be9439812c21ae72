package outbox.lab.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static outbox.lab.fuzz.FuzzTarget.refusesCleanly;

import java.time.Instant;
import java.util.List;
import outbox.body.Body;
import outbox.config.Endpoint;
import outbox.late.Dating;
import outbox.late.Precision;
import outbox.late.Undated;
import outbox.late.WriteEndpoint;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;

/** Targets for InfluxDB's line protocol, and for the URLs that take it. */
final class Readings {
    private Readings() {}

    static List<FuzzTarget> targets() {
        return List.of(
                FuzzTarget.ofBytes(
                        "readings",
                        input -> date(Body.of(input)),
                        FuzzTarget.texts("# note\nair,at=gate\\ 2 t=1.5,note=\"a \\\" 5\"\nair t=2i 99\n")),
                FuzzTarget.ofText(
                        "endpoints",
                        Readings::findPrecision,
                        "http://influx.test/api/v2/write?bucket=b&precision=ms",
                        "/write?db=a%20b&precision=h#f",
                        "/api/v3/write_lp?db=a&precision=auto"));
    }

    /** Timestamps are all that is added, and afterwards no line lacks one. */
    private static void date(Body body) {
        Undated undated = Undated.in(body, Precision.SECONDS);
        if (undated == null) {
            return;
        }
        Body dated = new Dating().date(body, undated, Instant.ofEpochSecond(2_000_000_000), 1);
        String before = new String(body.bytes(), ISO_8859_1);
        String after = new String(dated.bytes(), ISO_8859_1);
        assertThat(after).hasSize((int) dated.length());
        assertThat(after.replace(" 2000000000", "")).isEqualTo(before.replace(" 2000000000", ""));
        assertThat(Undated.in(dated, Precision.SECONDS)).isNull();
    }

    /** Only a URL for writing has a precision, and a body that is signed never has one. */
    private static void findPrecision(String url) {
        Content plain = new Content("POST", url, Headers.NONE, Body.EMPTY);
        Content signed = plain.at(url, Headers.of(List.of(Header.of("Content-MD5", "x"))));
        refusesCleanly(() -> {
            if (WriteEndpoint.precisionOf(plain, Endpoint.DEFAULT) != null) {
                assertThat(url).contains("/write", "?");
            }
            assertThat(WriteEndpoint.precisionOf(signed, Endpoint.DEFAULT)).isNull();
        });
    }
}
