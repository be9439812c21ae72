package outbox.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource({
        "https://me:hush@host/a, https://***@host/a",
        "https://host/?api_key=hush&page=2&access_token=x, https://host/?api_key=***&page=2&access_token=***",
        "https://host/services/T0001/B0002/XXXXXXXXXXXXXXXXXXXXXXXX, https://host/services/T0001/B0002/***",
        "https://host/bot123456:AAE9xk2LmQ7vPz8RtY1wB3nC/send, https://host/***/send",
        "https://host/ping/3f2b8c1e-7a4d-4e9b-b6c2-91d0e5f7a8c3, https://host/ping/***",
        "/write?u=me&p=hush, /write?u=me&p=***"
    })
    void secretsInAUrlAreMasked(String url, String masked) {
        assertThat(Secrets.maskUrl(url)).isEqualTo(masked);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://host/v2/purchase-orders/2030-01-05/lines?limit=10",
                "https://host/api/temperatureReadings/1234567890123456789",
                "/report_2030_q1_final.csv"
            })
    void ordinaryUrlsAreLeftAlone(String url) {
        assertThat(Secrets.maskUrl(url)).isEqualTo(url);
    }

    @Test
    void aSecretIsFoundInEachFormThatAServerMightRepeat() {
        List<String> secrets = Secrets.in(
                "https://h/?token=a%2Fbcd",
                List.of(Header.basic("Authorization", "me:sesame"), Header.of("Cookie", "id=crumbs; x=1")));
        assertThat(Secrets.scrub("a%2Fbcd a/bcd a\\/bcd sesame bWU6c2VzYW1l crumbs 1", secrets))
                .isEqualTo("*** *** *** *** *** *** 1");
    }

    @Test
    void aPinIsMaskedWhereItStandsAloneAndNotWithinALongerNumber() {
        assertThat(Secrets.scrub("pin=1234, pin%201234, total 12345, id 91234, 12.1234, 1234.5", List.of("1234")))
                .isEqualTo("pin=***, pin%20***, total 12345, id 91234, 12.1234, 1234.5");
    }
}
