package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

/** Followers whose URL is known only once their parent is delivered. */
class BoundUrlsTest extends Scenario {
    @Test
    void aUrlOnAnotherOriginGoesOnlyIfTheFollowersKindHasThatOrigin() {
        Server bucket = closing(new Server().start());
        server.answer(request -> Server.reply(200, "{\"to\":\"" + bucket.url() + "/p.jpg?sig=1\"}"));
        outbox.environment.put("BUCKET", bucket.url());
        outbox.configure("[kinds.bucket]\nurl = { env = \"BUCKET\" }");
        outbox.enqueue(url, "-d", "form");
        outbox.enqueue("{{to}}", "--bind", "to=1:/to", "-X", "PUT", "-d", "allowed", "--kind", "bucket");
        long other = outbox.enqueue("{{to}}", "--bind", "to=1:/to", "-d", "not allowed");

        outbox.call("run").expect(1);
        outbox.call("retry", other).ok();
        outbox.call("run").expect(1);

        assertThat(bucket.requests()).extracting(Server.Seen::target).containsExactly("/p.jpg?sig=1");
        assertThat(field(other, "parked_reason")).isEqualTo("invalid");
        outbox.call("amend", other, "--url", bucket.url() + "/p.jpg?sig=1").ok();
        outbox.call("run").ok();
    }

    @ParameterizedTest
    @CsvSource({
        "7, 7, superseded",
        "7, 8, null",
        "5f0c9a2e-77b1-4c1d-9e3a-0a1b2c3d4e5f, 5f0c9a2e-77b1-4c1d-9e3a-0a1b2c3d4e5f, superseded",
        "5f0c9a2e-77b1-4c1d-9e3a-0a1b2c3d4e5f, 6f0c9a2e-77b1-4c1d-9e3a-0a1b2c3d4e5f, null"
    })
    void aWriteParksIfALaterOneHasWrittenTheUrlThatItGets(String oldId, String newId, String reason) {
        server.inTurn(Server.status(422), Server.OK, Server.reply(200, "{\"id\":\"" + oldId + "\"}"));
        outbox.enqueue(url + "/devices", "-d", "serial=a");
        long old = outbox.enqueue("-X", "PUT", url + "/devices/{{id}}", "-d", "old", "--bind", "id=1:/id");
        outbox.enqueue("-X", "PATCH", url + "/devices/" + newId, "-d", "new");
        outbox.call("run").expect(1);

        outbox.call("retry", 1).ok();
        outbox.call("run");

        assertThat(field(old, "parked_reason")).isEqualTo(reason);
        assertThat(server.bodies().contains("old")).isEqualTo(reason.equals("null"));
    }

    @Test
    void aWriteParksIfALaterOneToTheUrlThatItGetsIsInFlight() {
        CountDownLatch laterHasArrived = new CountDownLatch(1);
        server.answer(request -> Server.status(422));
        long gate = outbox.enqueue(url + "/gate", "--group", "gate", "-d", "gate");
        outbox.call("run").expect(1);
        long device = outbox.enqueue(url + "/devices", "--group", "devices", "-d", "serial=a");
        long old = outbox.enqueue(
                "-X", "PUT", url + "/devices/{{id}}", "-d", "old", "--bind", "id=" + device + ":/id", "--after", gate);
        outbox.enqueue("-X", "PUT", url + "/devices/7", "-d", "new");
        server.answer(request -> {
            if (request.text().equals("new")) {
                laterHasArrived.countDown();
                Driver.until(() -> outbox.state(device).equals("delivered"));
            }
            Driver.until(() -> laterHasArrived.getCount() == 0);
            return Server.reply(200, "{\"id\":7}");
        });
        outbox.call("run");

        outbox.call("retry", gate).ok();
        outbox.call("run");

        assertThat(field(old, "parked_reason")).isEqualTo("superseded");
        assertThat(server.bodies()).contains("new").doesNotContain("old");
    }
}
