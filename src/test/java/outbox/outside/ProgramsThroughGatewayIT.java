package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.InfluxDb;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Server;

/** Real clients, each with nothing changed but its base URL, before, during and after an outage. */
@Tag("outside")
class ProgramsThroughGatewayIT extends ProcessScenario {
    private static final String PYTHON = """
            import sys, urllib.request
            request = urllib.request.Request(sys.argv[1] + "/sales", sys.argv[2].encode(), {"Content-Type": "application/json"})
            with urllib.request.urlopen(request) as reply:
                print(reply.status, reply.read().decode())
            """;

    private static final String NODE = """
            fetch(process.argv[1] + "/sales", { method: "POST", body: process.argv[2] })
                .then(async reply => console.log(reply.status + " " + await reply.text()))
            """;

    private final int port = Programs.freePort();

    private Programs.Daemon open(String serverUrl, String more) {
        real.configure("[kinds.api]\nurl = '" + serverUrl + "'\ngateway = '127.0.0.1:" + port
                + "'\nmax_backoff = '1s'\n" + more);
        return closing(Programs.serve(
                port, Launcher.PROJECT.resolve("scripts/outbox"), "--store", real.store, "run", "--watch"));
    }

    private String sell(List<String> program, String sale) {
        return Programs.run(program, "http://127.0.0.1:" + port, sale)
                .ok()
                .out()
                .strip();
    }

    private void sellThroughAnOutage(List<String> program) {
        Server.Reply created = Server.reply(201, "{\"id\":6}", "Content-Type: application/json");
        server.answer(request -> created);
        open(url + "/v1", "bearer = 'of-the-kind'");
        assertThat(sell(program, "1")).isEqualTo("201 {\"id\":6}");
        server.close();
        assertThat(List.of(sell(program, "2"), sell(program, "3"))).containsOnly("202");
        Server back = closing(new Server("127.0.0.1", server.port())
                .answer(request -> created)
                .start());
        Driver.until(() -> real.count("delivered") == 3);
        assertThat(sell(program, "4")).isEqualTo("201 {\"id\":6}");
        assertThat(back.bodies()).containsExactly("2", "3", "4");
        assertThat(back.writes()).allMatch(seen -> seen.header("Authorization").equals("Bearer of-the-kind"));
    }

    @Test
    void pythonsUrllibLosesNoSale() {
        sellThroughAnOutage(List.of("python3", "-c", PYTHON));
    }

    @Test
    void nodesFetchLosesNoSale() {
        sellThroughAnOutage(List.of("node", "-e", NODE));
    }

    @Test
    void influxsOwnClientWritesThroughAnOutageAndEachReadingKeepsItsTime() throws IOException {
        int influxPort = Programs.freePort();
        InfluxDb influx = closing(new InfluxDb(directory, influxPort));
        open("http://127.0.0.1:" + influxPort, "queued = { status = 204 }");
        influx("INSERT t v=1").ok();
        assertThat(influx("SELECT v FROM t").ok().out()).endsWith(",1\n");
        influx.close();
        influx("INSERT t v=2").ok();
        Instant beforeReturn = Instant.now();
        closing(new InfluxDb(directory, influxPort));
        Driver.until(() -> real.count("pending") + real.count("in_flight") == 0);
        assertThat(influx("SELECT v FROM t WHERE time < '" + beforeReturn + "'")
                        .ok()
                        .out()
                        .lines())
                .map(row -> row.substring(row.lastIndexOf(',') + 1))
                .containsExactly("v", "1", "2");
    }

    private Result influx(String statement) {
        return Programs.run(
                "influx",
                "-host",
                "127.0.0.1",
                "-port",
                port,
                "-database",
                "site",
                "-format",
                "csv",
                "-execute",
                statement);
    }
}
