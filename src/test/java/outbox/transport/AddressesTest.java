package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class AddressesTest extends Scenario {
    private Server first;

    @BeforeEach
    void reserveFirstAddress() {
        first = closing(new Server());
    }

    private void configure(String... lines) {
        outbox.configure(
                "[kinds.api]\nurl = [\"%s\", \"%s\"]\n%s".formatted(first.url(), url, String.join("\n", lines)));
    }

    private Result send(String body) {
        return outbox.call("send", "--kind", "api", "-d", body);
    }

    @Test
    void theSecondAddressGetsTheRequestAndTheCredentialsUntilTheFirstIsBack() {
        configure("bearer = 'hush'");
        send("1").ok();
        first.start();
        send("2").ok();
        assertThat(server.bodies()).containsExactly("1");
        assertThat(server.writes().get(0).header("authorization")).isEqualTo("Bearer hush");
        assertThat(first.bodies()).containsExactly("2");
    }

    @Test
    void aRequestThatMayHaveArrivedDoesNotGoToTheNextAddress() {
        configure();
        Server dead = closing(new Server());
        first.inTurn(Server.DROP, Server.status(503), Server.reply(307, "", "Location: " + dead.url() + "/x"))
                .start();
        for (String group : List.of("lost", "unavailable", "redirected")) {
            outbox.enqueue("--kind", "api", "--group", group, "-L", "-d", group);
        }
        outbox.call("run");
        outbox.call("run", "--now", "--limit", "1");
        assertThat(first.bodies()).isNotEmpty();
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void theErrorGivesTheCauseAtEachAddress() {
        outbox.configure("[kinds.api]\nurl = ['%s', { env = 'WAN' }]".formatted(first.url()));
        send("1");
        assertThat(field(1, "last_error"))
                .contains(first.port() + ": connection refused", "url[2]: cannot read url: the variable WAN");
    }

    @Test
    void anAddressThatCannotBeReadIsPassedOver() {
        outbox.configure("[kinds.api]\nurl = [{ env = 'LAN' }, '%s']".formatted(url));
        send("1").ok();
        assertThat(server.bodies()).containsExactly("1");
    }

    @Test
    void aSlowFailureIsPaidOnceForABacklogAndAgainAfterMinutes() {
        AtomicInteger tries = new AtomicInteger();
        // As the proxy for the first address only, it takes ten seconds to refuse.
        first.answer(request -> {
                    tries.incrementAndGet();
                    outbox.clock.advance(Duration.ofSeconds(10));
                    return Server.status(403);
                })
                .start();
        outbox.environment.put("https_proxy", first.url());
        outbox.configure("[kinds.api]\nurl = ['https://lan.invalid', '%s']".formatted(url));
        server.answer(request -> {
            if (request.text().equals("late")) {
                outbox.clock.advance(Duration.ofMinutes(3));
            }
            return Server.OK;
        });
        outbox.enqueueLines(List.of("a", "b", "late", "c", "d"), "--kind", "api");
        outbox.call("run").ok();
        assertThat(server.bodies()).hasSize(5);
        assertThat(tries).hasValue(2);
    }

    @Test
    void aPortalAtTheFirstAddressIsPassedOverByTheNextAttempt() {
        configure();
        first.answer(request -> Server.PAGE).start();
        outbox.enqueue("--kind", "api", "-d", "1");
        outbox.call("run", "--limit", "1");
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run").ok();
        assertThat(first.bodies()).containsExactly("1");
        assertThat(server.keys()).isEqualTo(first.keys());
    }

    @Test
    void aTokenEndpointThatIsDownIsAskedOnce() {
        Server tokens =
                closing(new Server().answer(request -> Server.status(503)).start());
        configure("oauth2 = { token_url = '%s', client_id = 'a', client_secret = 'b' }".formatted(tokens.url()));
        send("1");
        assertThat(tokens.requests()).hasSize(1);
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aWholeUrlGetsTheCredentialsOnAnyOfTheOriginsAndOnNoOther() {
        configure("bearer = 'hush'");
        Server other = closing(new Server().start());
        outbox.call("send", "--kind", "api", url + "/x", "-d", "1").ok();
        outbox.call("send", "--kind", "api", other.url() + "/x", "-d", "1").ok();
        assertThat(server.writes().get(0).header("authorization")).isEqualTo("Bearer hush");
        assertThat(other.writes().get(0).headers()).doesNotContainKey("authorization");
    }

    @Test
    void aBatchGoesWholeToTheSecondAddress() {
        configure("batch = { size = 2 }");
        outbox.enqueueLines(List.of("1", "2"), "--kind", "api");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("[1,2]");
    }

    @Test
    void aFollowerGoesToThePlaceThatTheSecondAddressGave() {
        configure("bearer = 'hush'");
        server.answer(request -> Server.reply(201, "", "Location: /forms/7"));
        long form = outbox.enqueue("--kind", "api", "-d", "form");
        outbox.enqueue("{{at}}", "--bind", "at=" + form + ":location", "-d", "edit");
        outbox.call("run", "--drain").ok();
        assertThat(server.writes().get(1).target()).isEqualTo("/forms/7");
        assertThat(server.writes().get(1).header("authorization")).isEqualTo("Bearer hush");
    }

    @Test
    void readingsGetTheirTimeIfAnyAddressIsPlainlyInfluxDb() {
        outbox.configure("[kinds.api]\nurl = [{ env = 'LAN' }, '%s/write?db=a&precision=s']".formatted(url));
        send("t v=1").ok();
        assertThat(server.bodies().get(0)).matches("t v=1 \\d{10}");
    }

    @Test
    void configPrintsEachAddressWithoutItsSecret() {
        outbox.configure("[kinds.api]\nurl = ['https://me:hush@a.example', { env = 'WAN' }]");
        assertThat(outbox.call("config").ok().out())
                .contains("a.example", "{ env = \"WAN\" }")
                .doesNotContain("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
url = [] | kinds.api.url: is an empty list
url = ["http://a", 7] | kinds.api.url[2]: must be a string
url = ["http://a", "http://b"];upload = "tus" | cannot go with several urls
url = ["http://a", "http://127.0.0.1:8099"];gateway = "127.0.0.1:8099" | points at a gateway
""")
    void aListThatCannotWorkIsRefused(String keys, String message) {
        outbox.configure("[kinds.api]\n" + keys.replace(';', '\n'));
        assertThat(outbox.call("config").expect(78).err()).contains(message);
    }
}
