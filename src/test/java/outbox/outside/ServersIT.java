package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.FlakyLink;
import outbox.support.InfluxDb;
import outbox.support.Nginx;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Server;
import outbox.support.Tunnel;

@Tag("outside")
class ServersIT extends ProcessScenario {
    private final int port = Programs.freePort();

    private void shell(String script) {
        Programs.run(
                        new ProcessBuilder("sh", "-ec", script).directory(directory.toFile()),
                        InputStream.nullInputStream())
                .ok();
    }

    /** Serves https with a private CA, as openssl makes one. */
    private void mutualTls(String makeClientKey) throws IOException {
        shell(makeClientKey + """
                ; new="openssl req -x509 -nodes -days 2"
                $new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout ca.key -out ca.pem -subj /CN=ca
                signed="$new -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
                $signed -newkey rsa:2048 -keyout server.key -out server.pem -subj /CN=server -addext subjectAltName=IP:127.0.0.1
                $signed -key device.key -out device.pem -subj /CN=till-7
                """);
        real.configure("[kinds.api]\nurl = \"https://127.0.0.1:" + port
                + "\"\ntls = { ca = \"../ca.pem\", cert = \"../device.pem\", key = \"../device.key\" }");
        closing(new Nginx(directory, port, "", "ssl", """
                ssl_protocols TLSv1.2 TLSv1.3;
                ssl_certificate HERE/server.pem; ssl_certificate_key HERE/server.key;
                ssl_client_certificate HERE/ca.pem; ssl_verify_client on;
                location / { return 200 $ssl_client_s_dn; }
                location /cipher { return 200 $ssl_cipher; }
                """.replace("HERE", directory.toString())));
    }

    @Test
    void aServerThatLeavesTheChoiceToItsClientUsesChaCha() throws IOException {
        mutualTls("openssl ecparam -name prime256v1 -genkey -out device.key");
        assertThat(real.call("send", "--kind", "api", "/cipher", "-d", "x").ok().out())
                .isEqualTo("TLS_CHACHA20_POLY1305_SHA256");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "openssl genpkey -algorithm RSA -out device.key",
                "openssl genrsa -traditional -out device.key",
                "openssl ecparam -name prime256v1 -genkey -out device.key",
                "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -out device.key"
            })
    void nginxAcceptsEachKindOfClientKey(String makeClientKey) throws IOException {
        mutualTls(makeClientKey);
        assertThat(real.call("send", "--kind", "api", "-d", "x").ok().all()).isEqualTo("CN=till-7");
    }

    @Test
    void aRateKeepsUnderNginxsLimitAndWithoutOneItsRefusalsAreFree() throws IOException {
        Nginx nginx = closing(new Nginx(
                directory,
                port,
                "limit_req_zone $server_port zone=all:1m rate=20r/s; limit_req_status 429;",
                "",
                "location / { limit_req zone=all burst=1 nodelay; echo ok; }"));
        real.configure("[defaults]\nurl = \"" + nginx.url()
                + "\"\nmax_attempts = 1\n[kinds.paced]\nrate = \"10/s\"\n[kinds.eager]\n");
        real.enqueueLines(Driver.numbers(15), "--kind", "paced");
        real.call("run").ok();
        assertThat(nginx.requests()).isEqualTo(15);
        real.enqueueLines(Driver.numbers(15), "--kind", "eager");
        real.call("run", "--drain", FAST).ok();
        assertThat(nginx.requests()).isGreaterThan(30);
    }

    @Test
    void tinyproxyCarriesPlainAndTunnelledRequestsAndItsOwnErrorsSpendNothing() throws IOException {
        mutualTls("openssl genpkey -algorithm RSA -out device.key");
        int proxyPort = Programs.freePort();
        closing(Programs.serve(
                proxyPort,
                "tinyproxy",
                "-d",
                "-c",
                file("tinyproxy.conf", "Port " + proxyPort + "\nListen 127.0.0.1\nTimeout 30\nBasicAuth me sesame\n")));
        Server down = closing(new Server());
        real.enqueue(url, "-d", "plain");
        real.enqueue("--kind", "api", "-d", "tunnelled");
        real.enqueue(down.url(), "-d", "later");
        for (String password : List.of("wrong", "sesame")) {
            real.environment.put("all_proxy", "http://me:" + password + "@127.0.0.1:" + proxyPort);
            JsonNode run = real.call("run", "--now", "--json", "--max-attempts", 1)
                    .expect(75)
                    .row();
            assertThat(run.get("delivered").asInt()).isEqualTo(password.equals("wrong") ? 0 : 2);
        }
        assertThat(server.requests().get(0).header("Via")).contains("tinyproxy");
        real.environment.put("no_proxy", "127.0.0.1");
        down.start();
        real.call("run", "--now").ok();
        assertThat(down.requests().get(0).header("Via")).isNull();
    }

    @Test
    void mosquittoGetsABacklogInOrderThroughExec() throws IOException {
        real.configure("[kinds.mqtt]\nexec = [\"mosquitto_pub\", \"-h\", \"127.0.0.1\", \"-p\", \"" + port
                + "\", \"-t\", \"site/7\", \"-q\", \"1\", \"-s\"]\nstatuses = { unavailable = [1] }");
        real.enqueueLines(Driver.numbers(20), "--kind", "mqtt");
        real.call("run", "--max-attempts", 1).expect(75);
        closing(Programs.serve(
                port,
                "/usr/sbin/mosquitto",
                "-c",
                file("mosquitto.conf", "listener " + port + " 127.0.0.1\nallow_anonymous true\n")));
        List<Object> subscriber =
                List.of("mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "site/7", "-q", 1, "-c", "-i", "reader");
        Programs.run(subscriber, "-E").ok();
        real.call("run", "--now").ok();
        assertThat(Programs.run(subscriber, "-C", 20, "-W", 20).ok().out().lines())
                .containsExactlyElementsOf(Driver.numbers(20));
    }

    @Test
    void influxDbCountsEveryReadingSentOverALinkThatDrops() throws IOException {
        InfluxDb influx = closing(new InfluxDb(directory, port));
        FlakyLink link = closing(new FlakyLink(port));
        real.configure("[kinds.sensor]\nurl = \"http://127.0.0.1:" + link.port()
                + "/write?db=site&precision=s\"\nbatch = { size = 500, format = \"lines\" }");
        real.enqueueLines(
                IntStream.range(0, 100_000)
                        .mapToObj(i -> "tank,site=north level=" + i + "i " + (1_700_000_000 + i))
                        .toList(),
                "--kind",
                "sensor");
        real.call("run", "--drain", FAST).ok();
        assertThat(link.drops()).isGreaterThan(20);
        assertThat(influx.query("SELECT count(level), sum(level) FROM tank").out())
                .contains(",100000,4999950000]");
    }

    @Test
    void promtoolAcceptsTheMetrics() {
        server.inTurn(Server.OK, Server.status(400));
        real.enqueueLines(Driver.numbers(2), url, "--kind", "odd \"kind\\");
        real.call("run").expect(1);
        Result metrics = real.call("status", "--prometheus").ok();
        assertThat(metrics.out()).contains("outbox_operations{kind=\"odd \\\"kind\\\\\",state=\"parked\"} 1\n");
        assertThat(Programs.run(
                                new ProcessBuilder("promtool", "check", "metrics"),
                                metrics.stdout().open())
                        .ok()
                        .all())
                .isEmpty();
    }

    @Test
    void nginxIsToldANameWithAnUnderscore() throws IOException {
        shell(
                "openssl req -x509 -nodes -days 2 -newkey rsa:2048 -keyout box.key -out box.pem -subj /CN=box -addext subjectAltName=DNS:my_box.test");
        closing(new Nginx(
                directory,
                port,
                "",
                "ssl",
                "ssl_certificate HERE/box.pem; ssl_certificate_key HERE/box.key; location / { return 200 $ssl_server_name; }"
                        .replace("HERE", directory.toString())));
        real.environment.put("https_proxy", closing(new Tunnel(port)).url());
        real.environment.put("SSL_CERT_FILE", "box.pem");

        assertThat(real.call("send", "https://my_box.test/").ok().all()).isEqualTo("my_box.test");
    }
}
