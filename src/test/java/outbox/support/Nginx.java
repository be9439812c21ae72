package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's nginx on a loopback port of its own. */
public final class Nginx implements AutoCloseable {
    private final int port;
    private final Programs.Daemon daemon;
    private long polls;

    /**
     * Starts it.
     *
     * @param http directives for the http block
     * @param server directives for the one server, whose listen line ends in {@code listenOptions}
     */
    public Nginx(Path directory, int port, String http, String listenOptions, String server) throws IOException {
        this.port = port;
        Path home = Files.createTempDirectory(directory, "nginx");
        Path config = Files.writeString(home.resolve("nginx.conf"), """
                load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
                daemon off;
                master_process off;
                pid nginx.pid;
                events {}
                http {
                    access_log off;
                    keepalive_requests 10000000;
                    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
                    uwsgi_temp_path temp; scgi_temp_path temp;
                    %s
                    server {
                        listen 127.0.0.1:%d %s;
                        location = /count { stub_status; }
                        %s
                    }
                }
                """.formatted(http, port, listenOptions, server));
        daemon = Programs.serve(port, "/usr/sbin/nginx", "-p", home, "-e", home.resolve("error.log"), "-c", config);
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    /** How many requests it has had, apart from these questions. */
    public long requests() {
        try (InputStream in = URI.create(url() + "/count")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            String counters =
                    new String(in.readAllBytes(), UTF_8).lines().toList().get(2).strip();
            return Long.parseLong(counters.substring(counters.lastIndexOf(' ') + 1)) - ++polls;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        daemon.kill();
    }
}
