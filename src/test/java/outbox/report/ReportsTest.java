package outbox.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.util.Hostname;

class ReportsTest extends Scenario {
    private Server office;

    @BeforeEach
    void reserveOffice() {
        office = closing(new Server());
    }

    private void configure(String top, String... ofOffice) {
        outbox.configure("""
report = { kind = "office" }
%s
[kinds.api]
url = "%s"
bearer = "hush"
notify = { parked = "api" }
stamp = { from = "device" }
[kinds.office]
url = "%s"
%s
""".formatted(top, url, office.url(), String.join("\n", ofOffice)));
    }

    private void cron(int runs, Duration apart) {
        for (int run = 0; run < runs; run++) {
            outbox.call("run");
            outbox.clock.advance(apart);
        }
    }

    private List<JsonNode> undelivered() {
        return outbox.call("list", "--state", "all", "--kind", "office", "--json").rows().stream()
                .filter(row -> !row.get("state").asText().equals("delivered"))
                .toList();
    }

    @Test
    void theFirstRunReportsTheStatusWithHostAndTime() {
        configure("device = 'till-7'");
        office.start();
        outbox.call("run").ok();
        assertThat(office.bodies())
                .singleElement()
                .asString()
                .contains("\"device\":\"till-7\"", "\"host\":\"" + Hostname.get(), "\"at\":\"2", "\"pending\":0");
        assertThat(outbox.call("status").out()).contains("Device: till-7");
    }

    @Test
    void reportsKeepTheirPaceThoughCronIsALittleEarly() {
        configure("");
        office.start();
        cron(7, Duration.ofSeconds(298));
        assertThat(office.bodies()).hasSize(3);
    }

    @Test
    void aClockThatIsSetBackDoesNotStopReports() {
        configure("");
        office.start();
        cron(2, Duration.ofDays(-100));
        assertThat(office.bodies()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "batch = { size = 5, interval = '1ms' }", "order = 'strict'"})
    void onlyTheNewestWaitsWhateverBecameOfTheOthers(String key) {
        configure("", key);
        cron(2, Duration.ofMinutes(15));
        office.inTurn(Server.DROP, Server.status(422), Server.status(503)).start();
        for (int run = 0; run < 4; run++) {
            outbox.call("run", "--now", "--limit", "1");
            assertThat(undelivered()).hasSizeLessThan(2);
            outbox.clock.advance(Duration.ofMinutes(15));
        }
        assertThat(office.bodies()).isNotEmpty().doesNotHaveDuplicates();
        assertThat(outbox.count("dropped")).isZero();
    }

    @Test
    void aReportNeitherUsesACapNorDropsAnOperation() {
        configure("", "max_pending = 1", "max_size = '100B'", "overflow = 'drop-oldest'");
        cron(1, Duration.ofMinutes(15));
        long sale = outbox.enqueue("--kind", "office", "-d", "sale");
        cron(1, Duration.ofMinutes(15));
        assertThat(outbox.state(sale)).isEqualTo("pending");
        assertThat(undelivered()).hasSize(2);
        assertThat(outbox.count("dropped")).isZero();
    }

    @Test
    void aWaitingReportLeavesTheCapToNotices() {
        outbox.configure("""
report = { kind = "office" }
defaults.notify.parked = "office"
kinds.office = { url = "%s", max_pending = 1 }
""".formatted(office.url()));
        server.answer(request -> Server.status(422));
        outbox.enqueue(url, "-d", "sale");
        outbox.call("run");
        assertThat(undelivered()).hasSize(2);
        assertThat(outbox.count("dropped")).isZero();
    }

    @Test
    void aFullStoreLosesNothingToAReport() {
        configure("max_size = '1MiB'");
        int stored = 0;
        for (int size : new int[] {100_000, 4000}) {
            while (outbox.call("enqueue", "--kind", "office", "-d", "x".repeat(size))
                            .code()
                    == 0) {
                stored++;
            }
        }
        cron(2, Duration.ofMinutes(15));
        office.start();
        outbox.call("run", "--now", "--drain").ok();
        assertThat(office.bodies()).filteredOn(body -> body.startsWith("x")).hasSize(stored);
    }

    @Test
    void aReportThatIsRefusedIsCountedAndLeavesTheOlderOne() {
        configure("");
        cron(1, Duration.ofMinutes(15));
        outbox.call("pause", "--intake").ok();
        cron(2, Duration.ofMinutes(1));
        assertThat(undelivered()).hasSize(1);
        assertThat(outbox.count("dropped")).isEqualTo(1);
    }

    @Test
    void aReportHoldsNoSecretThatAServerEchoed() {
        configure("");
        server.answer(request -> Server.reply(422, "no such token: " + request.header("authorization")));
        outbox.call("send", "--kind", "api", "--json", "{}");
        office.start();
        outbox.call("run");
        assertThat(office.bodies().get(0)).contains("no such token").doesNotContain("hush");
    }

    @Test
    void aReportNamesTheProgramOfAWhenWithoutItsArguments() {
        configure("", "[kinds.video]", "url = '" + url + "'", "when = ['false', '--password', 'hunter2']");
        outbox.enqueue("--kind", "video", "-d", "clip");
        office.start();
        cron(2, Duration.ofMinutes(15));
        assertThat(office.bodies().get(1))
                .contains("\"cause\":\"when\"", "`false`")
                .doesNotContain("hunter2");
    }

    @Test
    void aResidentRunnerGoesOnReporting() {
        configure("");
        office.start();
        closing(outbox.startRunner("--watch"));
        Driver.until(() -> office.bodies().size() == 1);
        outbox.clock.advance(Duration.ofMinutes(15));
        Driver.until(() -> office.bodies().size() == 2);
        assertThat(office.keys()).doesNotHaveDuplicates();
    }

    @Test
    void stampsAndNoticesCarryANameFromACommand() {
        configure("device = { command = ['echo', 'till-9'] }");
        office.start();
        server.inTurn(Server.status(422), Server.OK);
        outbox.enqueue("--kind", "api", "--json", "{}");
        cron(2, Duration.ofMinutes(1));
        assertThat(server.bodies().get(0)).isEqualTo("{\"from\":\"till-9\"}");
        assertThat(server.bodies()).anyMatch(body -> body.contains("\"device\":\"till-9\",\"host\":"));
    }

    @Test
    void aNameThatCannotBeReadIsAFaultAndLosesNothing() throws IOException {
        configure("device = { file = 'name' }");
        office.start();
        assertThat(outbox.call("enqueue", "--kind", "api", "--json", "{}").ok().err())
                .contains("cannot read device");
        outbox.call("run").ok();
        assertThat(server.bodies().get(0)).matches("\\{\"from\":\"[0-9a-f-]{36}\"}");
        assertThat(outbox.call("status", "--check").expect(1).out()).contains("cannot read device");

        Files.writeString(outbox.store.resolve("name"), "till-7\n");
        outbox.call("run").ok();
        outbox.call("status", "--check").ok();
        assertThat(outbox.call("status", "--json").row().get("device").asText()).isEqualTo("till-7");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
report = { kind = "ofice" } | did you mean office
report = { every = "1m" } | report.kind: is missing
report = { kind = "office", every = "0s" } | report.every
device = "" | device: must be one line
""")
    void aKeyThatCannotWorkIsRefused(String key, String message) {
        outbox.configure(key + "\n[kinds.office]\nurl = 'http://a'");
        assertThat(outbox.call("config").expect(78).err()).contains(message);
    }
}
