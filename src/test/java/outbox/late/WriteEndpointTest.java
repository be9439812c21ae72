package outbox.late;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.config.Endpoint;
import outbox.config.SecretSource;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;

class WriteEndpointTest {
    private static Content post(String url, Header... headers) {
        return new Content("POST", url, Headers.of(List.of(headers)), null);
    }

    @ParameterizedTest
    @CsvSource({
        "/write?db=a, NANOSECONDS",
        "/write?db=a&precision=, NANOSECONDS",
        "/write?db=a&precision=n, NANOSECONDS",
        "/write?db=a&precision=ns, NANOSECONDS",
        "/write?db=a&precision=u, MICROSECONDS",
        "/write?precision=ms&db=a, MILLISECONDS",
        "/influx/write?db=a&precision=%73#precision=h, SECONDS",
        "/write?db=a&precision=m, MINUTES",
        "/write?db=a&precision=h, HOURS",
        "/write?db=a&precision=us,",
        "/write?db=a&precision=S,",
        "/write?db=a&precision=s&precision=ms,",
        "/write,",
        "/write?mydb=a,",
        "/write#?db=a,",
        "/rewrite?db=a,",
        "/write/more?db=a,",
        "/go?to=/write&db=a,",
        "/api/v2/write?org=o&bucket=b, NANOSECONDS",
        "/x/api/v2/write?bucket=b&precision=us, MICROSECONDS",
        "/api/v2/write?bucket=b&precision=s, SECONDS",
        "/api/v2/write?bucket=b&precision=h,",
        "/api/v2/write?db=b,",
        "/api/v3/write_lp?db=a, NANOSECONDS",
        "/api/v3/write_lp?db=a&precision=auto, NANOSECONDS",
        "/api/v3/write_lp?db=a&precision=nanosecond, NANOSECONDS",
        "/api/v3/write_lp?db=a&precision=microsecond, MICROSECONDS",
        "/api/v3/write_lp?db=a&precision=millisecond, MILLISECONDS",
        "/api/v3/write_lp?db=a&precision=second, SECONDS",
        "/api/v3/write_lp?db=a&precision=s, SECONDS",
        "/api/v3/write_lp?db=a&precision=m,"
    })
    void thePathAndTheQueryGiveThePrecision(String target, Precision expected) {
        Endpoint whole = Endpoint.DEFAULT.at(new SecretSource.Literal("http://a.test" + target));
        Endpoint origin = Endpoint.DEFAULT.at(new SecretSource.Literal("http://a.test"));
        Endpoint secret = Endpoint.DEFAULT.at(new SecretSource.Variable("INFLUX"));
        assertThat(Arrays.asList(
                        WriteEndpoint.precisionOf(post("http://a.test" + target), Endpoint.DEFAULT),
                        WriteEndpoint.precisionOf(post(""), whole),
                        WriteEndpoint.precisionOf(post(target), origin),
                        WriteEndpoint.precisionOf(post(target), secret)))
                .containsOnly(expected);
    }

    @Test
    void theQueriesOfTheKindAndOfTheOperationBothCount() {
        Endpoint kind = Endpoint.DEFAULT.at(new SecretSource.Literal("http://a.test/write?precision=s"));
        assertThat(WriteEndpoint.precisionOf(post("?db=a"), kind)).isEqualTo(Precision.SECONDS);
        assertThat(WriteEndpoint.precisionOf(post("http://b.test/?db=a"), kind)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Encoding", "Content-MD5", "Content-Digest", "X-Hub-Signature-256"})
    void aBodyThatAHeaderVouchesForMayNotChange(String name) {
        Content sealed = post("http://a.test/write?db=a", Header.of(name, "x"));
        assertThat(WriteEndpoint.precisionOf(sealed, Endpoint.DEFAULT)).isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"NANOSECONDS", "MICROSECONDS"})
    void theOperationsOfOneCommitAreOneUnitApartEvenWhereTheLastDigitsOfTheIdsStartAgain(Precision precision) {
        Instant time = Instant.parse("2030-01-01T00:00:00Z");
        long first = precision.timestamp(time, 999_999, 999_999);
        assertThat(precision.timestamp(time, 999_999, 1_002_999)).isEqualTo(first + 3000);
        assertThat(precision.timestamp(time, 999_998, 999_998)).isEqualTo(first - 1);
    }
}
