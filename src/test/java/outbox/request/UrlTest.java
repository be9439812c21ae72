package outbox.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
    @ParameterizedTest
    @CsvSource({
        "HTTPS://API.Example.com:443, api.example.com, /",
        "http://host:8080/a%2Fb?q=[1]|{2}#part, host:8080, /a%2Fb?q=[1]|{2}",
        "http://u:p@ss@my_host?x, my_host, /?x",
        "http://[::1]:81/é, [::1]:81, /%C3%A9",
        "http://bücher.test/, xn--bcher-kva.test, /"
    })
    void theTargetIsSentAsTyped(String text, String authority, String target) {
        assertThat(Url.parse(text)).extracting(Url::authority, Url::target).containsExactly(authority, target);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "host/path",
                "ftp://host",
                "http://",
                "http://:80",
                "http://host:0",
                "http://host:99999",
                "http://host:x",
                "http://a b",
                "http://h/a\nb",
                "http://[zz]",
                "http://a..b"
            })
    void whatCouldNeverBeSentIsRefused(String text) {
        assertThatThrownBy(() -> Url.parse(text)).hasMessageStartingWith("bad URL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"me:HUSH@host/a", "http://me:HUSH/x@host/", "http://host/a b?token=HUSH"})
    void aRefusalRepeatsNoSecret(String text) {
        assertThatThrownBy(() -> Url.parse(text)).hasMessageContaining("***").hasMessageNotContaining("HUSH");
    }

    @ParameterizedTest
    @CsvSource({
        "http://h/v1, /orders, /v1/orders",
        "http://h/v1/, /orders, /v1/orders",
        "http://h/w?db=x, ?precision=s, /w?db=x&precision=s",
        "http://h/v1/, '', /v1/",
        "http://h, //other/x, //other/x"
    })
    void aPathGoesUnderTheKindsUrl(String base, String relative, String target) {
        assertThat(Url.parse(base).under(relative))
                .extracting(Url::origin, Url::target)
                .containsExactly("http://h", target);
    }
}
