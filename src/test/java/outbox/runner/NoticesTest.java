package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.support.Driver;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class NoticesTest extends Scenario {
    private Server office;

    private void notify(String topics, String... ofAlerts) {
        office = closing(new Server().start());
        outbox.configure("[defaults]\nnotify = { " + topics + " }\n[kinds.api]\nurl = \"" + url
                + "\"\nbatch = { size = 2 }\n[kinds.alerts]\nurl = \"" + office.url() + "\"\n"
                + String.join("\n", ofAlerts));
    }

    private List<JsonNode> heard() {
        return new Result(0, Body.of(String.join("\n", office.bodies())), "").rows();
    }

    @Test
    void eachMemberOfABatchHasItsOwnAndTheSameRunSendsThem() {
        notify("delivered = \"alerts\"");
        outbox.enqueueLines(Driver.numbers(3), "--kind", "api");
        outbox.call("run").ok();
        assertThat(heard())
                .extracting(notice -> notice.get("operation"))
                .isEqualTo(outbox.call("list", "--json", "--kind", "api", "--state", "delivered")
                        .rows());
        assertThat(heard().get(0).get("device"))
                .isEqualTo(outbox.call("status", "--json").row().get("device"));
    }

    @Test
    void everyWayOfParkingIsReportedOnceAndAnImportIsNone() {
        notify("parked = \"alerts\"");
        server.inTurn(Server.status(422));
        outbox.feed("not json", "enqueue", "--kind", "api", "--lines").expect(65);
        long expired = outbox.enqueue(url, "--ttl", "1ms");
        outbox.enqueue(url, "--after", expired);
        outbox.enqueue(url + "/?api_key=HUSH", "-d", "x");
        outbox.clock.advance(Duration.ofSeconds(1));
        outbox.call("run").expect(1);
        String export = outbox.call("export").ok().out();
        outbox.call("discard", "--all").ok();
        outbox.feed(export, "import", "--force", "-").ok();
        outbox.call("run").ok();
        assertThat(heard())
                .extracting(notice -> notice.at("/operation/parked_reason").asText())
                .containsExactlyInAnyOrder("invalid", "expired", "orphaned", "rejected");
        assertThat(office.bodies()).noneMatch(body -> body.contains("HUSH"));
        assertThat(outbox.call("status", "--json").row().get("errors")).hasSize(4);
    }

    @Test
    void oneThatDoesNotFitIsCountedAndBlocksNothing() {
        notify("delivered = \"alerts\"", "max_pending = 1");
        outbox.call("pause", "--kind", "alerts").ok();
        outbox.enqueueLines(Driver.numbers(4), url);
        outbox.call("run").expect(75);
        assertThat(List.of(outbox.count("delivered"), outbox.count("dropped"))).containsExactly(4L, 3L);
    }

    @Test
    void aStallIsReportedOnceInEachOutageEvenWhileNoAttemptIsDue() {
        notify("stalled = \"alerts\"");
        for (int outage = 1; outage <= 2; outage++) {
            server.inTurn(Server.status(502));
            outbox.enqueue(url, "-d", "x");
            outbox.call("run", "--backoff", "9h", "--max-backoff", "9h").expect(75);
            for (int runs = 1; runs <= 4; runs++) {
                outbox.clock.advance(Duration.ofMinutes(31));
                outbox.call("run").expect(75);
                assertThat(heard()).hasSize(runs < 2 ? outage - 1 : outage);
            }
            server.inTurn(Server.OK);
            outbox.call("run", "--now").ok();
        }
        assertThat(heard().get(0).get("detail").asText()).contains("502");
    }

    @Test
    void aNightWithoutPowerIsNoStall() {
        notify("stalled = \"alerts\"");
        server.inTurn(Server.status(502), Server.OK);
        outbox.enqueue(url, "-d", "x");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(9));
        outbox.call("run").ok();
        assertThat(heard()).isEmpty();
    }
}
