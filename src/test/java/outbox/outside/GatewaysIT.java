package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.Nginx;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Server;

/** nginx in the roles in which outbox once took it for something else. */
@Tag("outside")
class GatewaysIT extends ProcessScenario {
    private final int port = Programs.freePort();

    @Test
    void aSinglePageAppIsNoPortal() throws IOException {
        Files.writeString(directory.resolve("index.html"), "<!doctype html><title>My app</title><div id=app></div>");
        String routes = "root " + directory + "; location / { try_files $uri /index.html; }"
                + " location = /form { proxy_pass " + url + "; }";
        Nginx nginx = closing(new Nginx(directory, port, "types { text/html html; }", "", routes));
        server.answer(request -> Server.reply(200, "<!doctype html><title>Thanks</title>", "Content-Type: text/html"));
        outbox.enqueueLines(Driver.numbers(3), nginx.url() + "/form");

        outbox.call("run").ok();

        assertThat(server.bodies()).isEqualTo(Driver.numbers(3));
        assertThat(nginx.requests()).as("the three, and one check").isEqualTo(4);
    }

    @Test
    void anExpiredClientCertificateIsAnOutageThatANewOneEnds() throws IOException {
        openssl("req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=ca");
        openssl("req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.pem -subj /CN=server"
                + " -addext subjectAltName=IP:127.0.0.1");
        openssl("req -newkey rsa:2048 -nodes -keyout device.key -out device.csr -subj /CN=device");
        String issue = "x509 -req -in device.csr -CA ca.pem -CAkey ca.key -out device.pem -days ";
        openssl(issue + "-1");
        closing(new Nginx(directory, port, "", "ssl", """
                ssl_certificate HERE/server.pem; ssl_certificate_key HERE/server.key;
                ssl_client_certificate HERE/ca.pem; ssl_verify_client on;
                location / { proxy_pass URL; }
                """.replace("HERE", directory.toString())
                .replace("URL", url)));
        outbox.configure("[kinds.api]\nurl = \"https://127.0.0.1:" + port
                + "\"\ntls = { ca = \"../server.pem\", cert = \"../device.pem\", key = \"../device.key\" }");
        outbox.enqueueLines(Driver.numbers(10), "--kind", "api");
        for (int run = 0; run < 4; run++) {
            assertThat(outbox.call("run").expect(75).err()).contains("400", "SSL certificate error");
            outbox.clock.advance(Duration.ofHours(1));
        }

        openssl(issue + "30");
        outbox.call("run").ok();

        assertThat(server.bodies()).isEqualTo(Driver.numbers(10));
    }

    private void openssl(String arguments) {
        ProcessBuilder builder = new ProcessBuilder(("openssl " + arguments).split(" ", -1));
        Programs.run(builder.directory(directory.toFile()), InputStream.nullInputStream())
                .ok();
    }
}
