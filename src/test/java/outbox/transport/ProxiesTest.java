package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.transport.wire.Proxies;

class ProxiesTest extends Scenario {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "* | any.test | true",
                "example.test | api.example.test | true",
                ".example.test | example.test | true",
                "example.test | notexample.test | false",
                "a.test, B.test | b.test | true",
                "127.0.0.0/8 | 127.1.2.3 | true",
                "127.0.0.0/24 | 127.0.1.1 | false",
                "0.0.1 | 127.0.0.1 | false",
                "::1 | [::1] | true"
            })
    void noProxyMatchesAsInCurl(String list, String host, boolean direct) throws NotSent {
        Url proxy = new Proxies(Map.of("http_proxy", "127.0.0.1", "NO_PROXY", list))
                .forUrl(Url.parse("http://" + host), Options.NONE);
        assertThat(proxy == null ? "" : proxy.origin()).isEqualTo(direct ? "" : "http://127.0.0.1:1080");
    }

    @Test
    void aPlainRequestGoesToTheProxyWithItsPassword() {
        outbox.environment.put("http_proxy", url.replace("://", "://me:p%40ss@"));
        outbox.call("send", "http://api.invalid/a?b", "-d", "x").ok();
        assertThat(server.requests().get(0).target()).isEqualTo("http://api.invalid/a?b");
        assertThat(server.requests().get(0).header("Proxy-Authorization"))
                .isEqualTo(Header.basic("A", "me:p@ss").value());
    }

    @Test
    void aRefusedTunnelSpendsNothingAndShowsTheProxyNoSecretOfTheOperations() {
        server.answer(request -> Server.status(403));
        outbox.environment.put("HTTPS_PROXY", url.replace("://", "://me:HUSH@"));
        outbox.enqueue("https://api.invalid/", "-H", "Authorization: Bearer token");
        assertThat(outbox.call("run", "--max-attempts", 1).expect(75).err())
                .contains("proxy", "403")
                .doesNotContain("HUSH");
        assertThat(server.requests().get(0).method()).isEqualTo("CONNECT");
        assertThat(server.requests().get(0).headers())
                .containsKey("proxy-authorization")
                .doesNotContainKey("authorization");
    }

    @Test
    void aProxyThatCannotBeUsedIsNeverBypassed() {
        outbox.environment.put("http_proxy", "socks5://127.0.0.1:1");
        outbox.enqueue(url);
        assertThat(outbox.call("run").expect(75).err()).contains("http_proxy is not");
        assertThat(server.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "my_box.invalid, my_box.invalid",
        "faß.invalid, xn--fa-hia.invalid",
        "Bücher.invalid, xn--bcher-kva.invalid",
        "βόλος.invalid, xn--nxasmm1c.invalid"
    })
    void aNameGoesToTheProxyAsTheDnsHasIt(String given, String sent) {
        outbox.environment.put("http_proxy", url);

        outbox.call("send", "http://" + given + "/a", "-d", "x").ok();

        assertThat(server.requests().get(0).target()).isEqualTo("http://" + sent + "/a");
        assertThat(server.requests().get(0).header("Host")).isEqualTo(sent);
    }
}
