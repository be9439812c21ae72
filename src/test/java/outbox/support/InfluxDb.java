package outbox.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's InfluxDB on a loopback port, with the database "site". */
public final class InfluxDb implements AutoCloseable {
    private final int port;
    private final Programs.Daemon daemon;

    public InfluxDb(Path directory, int port) throws IOException {
        this.port = port;
        String config = """
                reporting-enabled = false
                bind-address = "127.0.0.1:%d"
                meta = { dir = "HERE/meta" }
                data = { dir = "HERE/data", wal-dir = "HERE/wal" }
                http = { bind-address = "127.0.0.1:%d" }
                """.formatted(Programs.freePort(), port).replace("HERE", directory.toString());
        daemon = Programs.serve(
                port, "influxd", "-config", Files.writeString(directory.resolve("influxdb.conf"), config));
        query("CREATE DATABASE site");
    }

    /** Times in the result are in nanoseconds. */
    public Result query(String statement) {
        String url = "http://127.0.0.1:" + port + "/query?db=site&epoch=ns";
        return Programs.run("curl", "-fsS", "--noproxy", "*", url, "--data-urlencode", "q=" + statement)
                .ok();
    }

    @Override
    public void close() {
        daemon.close();
    }
}
