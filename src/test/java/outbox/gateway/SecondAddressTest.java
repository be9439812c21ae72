package outbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import outbox.support.Programs;
import outbox.support.Server;

class SecondAddressTest extends GatewayScenario {
    @Test
    void readsAndWritesReachTheSecondAddress() throws IOException {
        port = Programs.freePort();
        Server dead = closing(new Server());
        server.answer(request -> Server.reply(200, "{}", "Content-Type: application/json"));
        outbox.configure(
                "[kinds.api]\nurl = ['%s', '%s/v1']\ngateway = '127.0.0.1:%d'".formatted(dead.url(), url, port));
        start();
        assertThat(call("POST /orders", "x").status()).isEqualTo(200);
        assertThat(call("GET /prices", "").status()).isEqualTo(200);
        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/v1/orders", "/v1/prices");
    }
}
