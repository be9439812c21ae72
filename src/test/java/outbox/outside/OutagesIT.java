package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.Nginx;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Server;

@Tag("outside")
class OutagesIT extends ProcessScenario {
    private final int port = Programs.freePort();

    @Test
    void behindNginxABackendThatStopsForDaysGetsItsBacklogInOrder() throws IOException {
        Nginx nginx = closing(new Nginx(directory, port, "", "", "location / { proxy_pass " + url + "; }"));
        outbox.call("send", nginx.url(), "-d", "before").ok();
        server.close();
        outbox.enqueueLines(Driver.numbers(30), nginx.url());
        for (int hour = 0; hour < 72; hour++) {
            assertThat(outbox.call("run").expect(75).err()).contains("502");
            outbox.clock.advance(Duration.ofHours(1));
        }

        Server again = closing(new Server("127.0.0.1", server.port()).start());
        outbox.call("run").ok();

        assertThat(again.bodies()).isEqualTo(Driver.numbers(30));
        assertThat(nginx.requests()).isLessThan(2 * 30 + 72 * 4);
    }

    @Test
    void squidsBodyLimitParksTheLargeOperationAlone() throws IOException {
        Path config = file("squid.conf", """
                http_port 127.0.0.1:%d
                http_access allow all
                request_body_max_size 100 KB
                cache deny all
                pinger_enable off
                dns_nameservers 127.0.0.1
                visible_hostname test
                access_log none
                cache_log /dev/null
                pid_filename none
                """.formatted(port));
        closing(Programs.serve(port, "/usr/sbin/squid", "-N", "-n", "outbox" + port, "-f", config));
        real.environment.put("http_proxy", "http://127.0.0.1:" + port);
        for (int size : new int[] {200_000, 5_000_000, 1}) {
            real.feed("x".repeat(size), "enqueue", url, "-d", "@-").ok();
        }

        real.call("run").expect(1);

        assertThat(List.of(field(1, "last_status"), field(2, "last_status"))).containsOnly("413");
        assertThat(server.bodies()).containsExactly("x");
    }

    @Test
    void anUploadOverALinkThatTheKernelSlowsOutlastsManyTimeouts() throws IOException {
        assumeTrue(
                Programs.run(
                                        "unshare",
                                        "--net",
                                        "/usr/sbin/tc",
                                        "qdisc",
                                        "add",
                                        "dev",
                                        "lo",
                                        "root",
                                        "tbf",
                                        "rate",
                                        "1mbit",
                                        "burst",
                                        "2k",
                                        "limit",
                                        "2k")
                                .code()
                        == 0,
                "needs a network namespace");
        Path config = file("nginx.conf", """
                load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                    access_log off; client_body_buffer_size 1m; client_body_temp_path .;
                    server { listen 127.0.0.1:80; location / { echo_read_request_body; echo $content_length; } }
                }
                """);
        real.command.addAll(0, List.of("unshare", "--net", "sh", "-ec", """
                PATH=$PATH:/usr/sbin:/sbin
                ip link set lo mtu 576 up
                tc qdisc add dev lo root tbf rate 64kbit burst 2k limit 64k
                nginx -p . -e error.log -c "$0" >/dev/null 2>&1 &
                trap "kill $!" EXIT
                until [ -s nginx.pid ]; do sleep 0.1; done
                "$@"
                """, config));
        outbox.feed("x".repeat(70_000), "enqueue", "http://127.0.0.1/", "-d", "@-")
                .ok();

        real.call("run", "--timeout", "3s").ok();

        assertThat(outbox.call("show", 1, "--reply").out()).isEqualTo("70000\n");
    }
}
