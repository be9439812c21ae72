package outbox.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Programs;
import outbox.support.Scenario;
import outbox.support.Server;

/** A resident runner with the kind "api", which is the server's /v1 and has a gateway. */
abstract class GatewayScenario extends Scenario {
    static final String TOKEN = "s3cret-of-the-kind";

    int port;
    InProcess.Running runner;

    void configure(String... lines) {
        port = port == 0 ? Programs.freePort() : port;
        String gateway = String.join("", lines).contains("keep_gets") ? "" : "gateway = '127.0.0.1:PORT'\n";
        String toml =
                "[kinds.api]\nurl = '" + url + "/v1'\nbearer = '" + TOKEN + "'\n" + gateway + String.join("\n", lines);
        outbox.configure(toml.replace("PORT", String.valueOf(port)));
    }

    void open(String... lines) {
        configure(lines);
        start();
    }

    void start() {
        runner = closing(outbox.startRunner("--watch"));
        Driver.until(() -> Program.canReach(port));
    }

    Program.Answer call(String line, String body, String... headers) throws IOException {
        try (Program program = new Program(port)) {
            return program.call(line, body, headers);
        }
    }

    static void assertQueued(Program.Answer answer, long id) {
        assertThat(List.of(answer.status(), answer.body(), answer.header("Outbox-Id")))
                .containsExactly(202, "", String.valueOf(id));
    }

    static String gzip(String text) {
        return new String(Gzip.of(Body.of(text)).bytes(), ISO_8859_1);
    }

    /** Says the bytes, and closes the connection. */
    static Server.Reply raw(String bytes) {
        return out -> {
            out.write(bytes.getBytes(ISO_8859_1));
            return false;
        };
    }
}
