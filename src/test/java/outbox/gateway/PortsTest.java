package outbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Result;
import outbox.support.Server;

class PortsTest extends GatewayScenario {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            [kinds.a];URL;gateway = '0.0.0.0:80' | kinds.a.gateway: must be a loopback address (
            [kinds.a];URL;gateway = '127.0.0.256:80' | kinds.a.gateway: must be a loopback address (
            [kinds.a];URL;gateway = '[::]:80' | kinds.a.gateway: must be a loopback address (
            [kinds.a];URL;gateway = 8080 | such as
            [kinds.a];URL;gateway = '127.0.0.1:0' | a port from 1 to 65535
            [kinds.a];URL;gateway = { keep_gets = true } | kinds.a.gateway.listen: is missing
            [kinds.a];gateway = '[::1]:80' | the kind needs a url
            [defaults];URL;gateway = '127.0.0.1:80' | move it under [kinds.NAME]
            [defaults];URL;[kinds.a];gateway = '127.0.0.1:80';[kinds.b];gateway = 'localhost:80' | the kind a listens there too
            [kinds.a];url = 'http://localhost/v1';gateway = '127.0.0.1:80' | points at a gateway
            """)
    void aWrongConfigSaysWhatToChange(String toml, String message) {
        outbox.configure(toml.replace("URL", "url = '" + url + "'").replace(';', '\n'));
        Result result = outbox.call("config");
        assertThat(result.code()).isEqualTo(78);
        assertThat(result.err()).contains(message);
    }

    @Test
    void configPrintsTheKey() {
        configure();
        assertThat(outbox.call("config").ok().out()).contains("gateway = \"127.0.0.1:" + port + "\"");
    }

    @Test
    void aTakenPortIsOneFaultUntilItIsFreeAndStopsNothingElse() throws IOException {
        Server taker = closing(new Server().start());
        port = taker.port();
        configure();
        long id = outbox.enqueue("--kind", "api", "-d", "x");
        runner = closing(outbox.startRunner("--watch"));
        Driver.until(() ->
                runner.err().contains("cannot listen there") && outbox.state(id).equals("delivered"));
        assertThat(outbox.call("status").out()).containsOnlyOnce("cannot listen there");
        taker.close();
        Driver.until(() -> !outbox.call("status").out().contains("cannot listen there"));
        assertThat(call("POST /x", "y").status()).isEqualTo(200);
        assertThat(outbox.call("log").out()).containsOnlyOnce("cannot listen there");
    }

    @Test
    void thePortFollowsTheConfig() throws IOException {
        open();
        int old = port;
        port = 0;
        configure();
        Driver.until(() -> Program.canReach(port));
        assertThat(Program.canReach(old)).isFalse();
        assertThat(call("POST /x", "y").status()).isEqualTo(200);
    }

    @Test
    void aRunThatDoesNotStaySaysThatTheGatewayNeedsOneThatDoes() {
        configure();
        assertThat(outbox.call("run").ok().err()).contains("needs `outbox run --watch`");
    }

    @Test
    void cronGetsAResidentRunner() {
        configure();
        assertThat(outbox.call("service", "install", "--cron", "--print").ok().out())
                .contains("--watch");
    }
}
