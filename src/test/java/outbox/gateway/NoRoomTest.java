package outbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import outbox.support.Server;

class NoRoomTest extends GatewayScenario {

    private void openSmallStore() throws IOException {
        configure();
        Path config = outbox.store.resolve("outbox.toml");
        Files.writeString(config, "max_size = '1MiB'\n" + Files.readString(config));
        start();
    }

    @Test
    void aProgramThatSendsAllOfAnOversizedBodyBeforeItReadsGetsThe413() throws IOException {
        openSmallStore();
        assertThat(call("POST /x", "x".repeat(24 << 20)).status()).isEqualTo(413);
    }

    @Test
    void aReadSaysWhenItsReplyHadNoRoom() throws IOException {
        server.answer(request -> Server.reply(200, "x".repeat(2 << 20)));
        openSmallStore();
        Program.Answer answer = call("GET /x", "");
        assertThat(answer.status()).isEqualTo(502);
        assertThat(answer.body())
                .contains("no room to hold its reply", "max_size")
                .doesNotContain("broke off");
    }

    @Test
    void theRunnerSaysOnceThatItRefusesWork() throws IOException {
        open("max_size = '1KiB'");
        assertThat(call("POST /x", "x".repeat(2000)).status()).isEqualTo(507);
        assertThat(call("POST /x", "x".repeat(2000)).status()).isEqualTo(507);
        assertThat(runner.err()).containsOnlyOnce("api: refused new work");
    }
}
