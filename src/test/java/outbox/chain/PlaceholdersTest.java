package outbox.chain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.body.Body;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;

class PlaceholdersTest {
    private static final String BASE = "https://a.test/v1/forms";

    private static Content fill(String json, String url, String header, String type, String body) {
        Headers headers = Headers.of(List.of(Header.of(Header.CONTENT_TYPE, type), Header.of(header, "on {{v}}")));
        Chain chain = new Chain(List.of(new Link.Value("v", json, BASE), new Link.Value("w", "\"{{v}}\"", BASE)));
        return Placeholders.fill(
                new Content("POST", url, header.equals("None") ? headers.without(header) : headers, Body.of(body)),
                chain,
                false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "a/b?c#d"        | /f/{{v}}/{{w}}?q={{v}}&{{x}} | /f/a%2Fb%3Fc%23d/%7B%7Bv%7D%7D?q=a%2Fb%3Fc%23d&{{x}}
            41               | https://b.test/?q=%7b%7bv%7d%7d | https://b.test/?q=41
            "41?edit"        | {{v}}                        | https://a.test/v1/41?edit
            "https://A.test:443/x" | {{v}}                  | https://a.test/x
            """)
    void inAUrl(String json, String url, String filled) {
        assertThat(fill(json, url, "None", "", "").url()).isEqualTo(filled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ""                    | /f/{{v}}/x | None
            ".."                  | /f/{{v}}/x | None
            "."                   | /f/.{{v}}  | None
            "a/../../admin"       | /f/{{v}}   | None
            "https://u:p@a.test/" | {{v}}      | None
            "a\\r\\nX-Admin: 1"   | /          | X-Form
            "a; admin=1"          | /          | Cookie
            "b.test"              | /          | Host
            """)
    void aValueThatWouldChangeTheAddressOrTheShapeIsRefused(String json, String url, String header) {
        assertThatThrownBy(() -> fill(json, url, header, "", "")).hasMessageContainingAll("{{v}} is", "cannot be");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1.50     | application/json | {"a":"{{v}}","b":"#{{v}}","{{v}}" :["{{x}}"]} | {"a":1.50,"b":"#1.50","1.50" :["{{x}}"]}
            "q\\",1" | application/json | ["\\"{{v}}\\"","{{v}}{{w}}",{{v}}]            | ["\\"q\\",1\\"","q\\",1{{v}}","q\\",1"]
            "a&b=c"  | application/x-www-form-urlencoded | x={{v}}&y=%7B%7Bv%7D%7D     | x=a%26b%3Dc&y=a%26b%3Dc
            "a b"    | application/x-www-form-urlencoded | {"x":"{{v}}"}               | {"x":"a b"}
            41       | image/jpeg       | {{v}}                                        | {{v}}
            """)
    void inABody(String json, String type, String body, String filled) {
        assertThat(fill(json, "/", "None", type, body).bodyOrEmpty().bytes())
                .asString(UTF_8)
                .isEqualTo(filled);
    }

    @Test
    void aNameIsFoundWhereverABlockOfALargeBodyEnds() {
        for (int pad = 65_520; pad < 65_540; pad++) {
            Body halves = Body.join(List.of(Body.of("[\"" + "x".repeat(pad)), Body.of("{{v}}\"]")));
            Content content = new Content("POST", "/", Headers.NONE, halves);
            Chain chain = new Chain(List.of(new Link.Value("v", "7", "")));
            assertThat(Placeholders.fill(content, chain, true).bodyOrEmpty().bytes())
                    .asString(UTF_8)
                    .endsWith("x7\"]");
        }
    }

    @ParameterizedTest
    @CsvSource({"//b.test/x, true", "http://a.test/x, true", "https://a.test/x, false"})
    void aWholeUrlOnAnotherOriginIsMarked(String value, boolean marked) {
        Content filled = fill('"' + value + '"', "{{v}}", "None", "", "");

        assertThat(filled.options().has(Options.Name.FOREIGN_URL)).isEqualTo(marked);
    }
}
