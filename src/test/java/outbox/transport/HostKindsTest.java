package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

/** Kinds that have credentials and no url. */
class HostKindsTest extends Scenario {
    private String host() {
        return "127.0.0.1:" + server.port();
    }

    @Test
    void aKindThatIsNamedForAHostSendsItsCredentialsThereAndNowhereElse() {
        Server other = closing(new Server().start());
        outbox.configure("[kinds.\"" + host() + "\"]\nbearer = \"own\"\nheaders = { X-Api-Key = \"key\" }");

        assertThat(outbox.call("send", url, "-d", "x").ok().err()).isEmpty();
        outbox.call("send", other.url(), "--kind", host(), "-d", "x").ok();

        assertThat(server.requests().get(0).headers())
                .containsEntry("authorization", "Bearer own")
                .containsEntry("x-api-key", "key");
        assertThat(other.requests().get(0).headers()).doesNotContainKeys("authorization", "x-api-key");
    }

    @Test
    void overPlainHttpTheyGoOnlyToLoopback() {
        String name = "api.test:" + server.port();
        outbox.configure("[kinds.\"" + name + "\"]\nbearer = \"own\"");
        server.answer(request -> Server.status(401));

        Result result = outbox.call("send", "http://" + name, "--resolve", name + ":127.0.0.1", "-d", "x");

        assertThat(server.requests().get(0).header("Authorization")).isNull();
        assertThat(result.err()).contains("over HTTPS");
    }

    @Test
    void theCredentialsOfTheDefaultsAreNotItsOwn() {
        outbox.configure("[defaults]\nbearer = \"shared\"\nheaders = { X-Api-Key = \"key\", X-Site = \"north\" }\n"
                + "[kinds.\"" + host() + "\"]\npriority = 1");

        Result result = outbox.call("send", url, "-d", "x").ok();

        assertThat(server.requests().get(0).headers())
                .containsEntry("x-site", "north")
                .doesNotContainKeys("authorization", "x-api-key");
        assertThat(result.err()).contains("under [defaults] are never sent");
    }

    @ParameterizedTest
    @ValueSource(strings = {"config", "status", "run", "enqueue"})
    void credentialsThatCouldNeverBeSentGetAWarning(String command) {
        outbox.configure("[kinds.orders]\nbearer = \"own\"");

        Result result = outbox.call(command, command.equals("enqueue") ? List.of(url) : List.of());

        assertThat(result.ok().err()).contains("the credentials of the kind orders are never sent");
    }

    @Test
    void aHostsNameInCapitalsGetsAWarning() {
        outbox.configure("[kinds.\"API.example.com\"]\nbearer = \"own\"");

        assertThat(outbox.call("config").ok().err()).contains("in lower case");
    }
}
