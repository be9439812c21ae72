package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.request.Header;
import outbox.support.Driver;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class CredentialsTest extends Scenario {
    private List<String> authorizations() {
        return server.requests().stream()
                .map(request -> request.header("Authorization"))
                .toList();
    }

    private void inLanes(int count) {
        for (int i = 0; i < count; i++) {
            outbox.enqueue("--kind", "api", "--group", i);
        }
    }

    @Test
    void secretsComeFromVariablesFilesAndCommands() throws IOException {
        kind(
                "headers = { A = { env = \"TOKEN\" }, B = { file = \"b\" }, C = { command = [\"echo\", \"$three\"] } }",
                "basic = { user = \"till\", password = { file = \"b\" } }");
        Files.writeString(outbox.store.resolve("b"), "\ufefftwo\r\n");
        outbox.environment.put("TOKEN", "one");
        outbox.call("send", "--kind", "api").ok();
        assertThat(server.requests().get(0).headers())
                .containsEntry("a", "one")
                .containsEntry("b", "two")
                .containsEntry("c", "$three")
                .containsEntry("authorization", "Basic dGlsbDp0d28=");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{ env = \"UNSET\" } | UNSET is unset",
                "{ file = \"none\" } | no such file",
                "{ file = \"/dev/zero\" } | not a plain file",
                "{ command = [\"false\"] } | exited with 1",
                "{ command = [\"sleep\", \"60\"] } | timed out",
                "{ command = [\"printf\", 'a\\nX: b'] } | line break"
            })
    void aSecretThatCannotBeReadMakesTheDestinationUnavailable(String source, String why) {
        kind("timeout = \"300ms\"", "bearer = " + source);
        inLanes(1);
        assertThat(outbox.call("run", "--max-attempts", 1).expect(75).err()).contains(why);
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void parallelLanesShareOneRefreshAfterA401() throws IOException {
        server.answer(request -> Server.status(request.header("Authorization").equals("Bearer token-2") ? 200 : 401));
        kind("bearer = { command = [\"sh\", \"-c\", \"echo >> calls; echo token-$(wc -l < calls)\"] }");
        inLanes(8);
        outbox.call("run").ok();
        assertThat(Files.readAllLines(outbox.store.resolve("calls"))).hasSize(2);
    }

    @Test
    void credentialsThatStayRefusedHoldTheBacklogAndShowNowhere() throws IOException {
        server.answer(request -> Server.reply(401, "x".repeat(280) + " bad: " + request.header("Authorization")));
        outbox.environment.put("TOKEN", "HUSH-and-a-long-tail-that-the-cut-falls-in");
        kind("bearer = { env = \"TOKEN\" }");
        inLanes(1);
        Result run = outbox.call("run", "--max-attempts", 1).expect(75);
        assertThat(server.requests()).hasSize(1);
        assertThat(run.all()
                        + outbox.call("show", 1, "--reveal").all()
                        + outbox.call("export").all()
                        + outbox.storedBytes())
                .contains("bad:")
                .doesNotContain("HUSH");
    }

    @Test
    void whatTheConfigHoldsGoesOnlyToItsOwnOrigin() {
        Server other = closing(new Server().start());
        outbox.configure("[defaults]\nheaders = { X-Site = \"north\", X-Api-Key = \"hush\" }\nbearer ="
                + " \"hush\"\nsign = \"whsec_aHVzaA==\"\n[kinds.api]\nurl = \""
                + url + "\"");
        outbox.enqueue(url + "/whole", "--kind", "api");
        outbox.enqueue(other.url(), "--kind", "api");
        outbox.enqueue(other.url());
        outbox.call("run").ok();
        assertThat(server.requests().get(0).headers())
                .containsKeys("authorization", "x-api-key", "x-site", "webhook-signature");
        assertThat(other.requests())
                .hasSize(2)
                .allSatisfy(request -> assertThat(request.headers())
                        .doesNotContainKeys("authorization", "x-api-key", "webhook-signature"));
    }

    @Test
    void aRefusalSaysWhenCredentialsWereWithheld() {
        server.answer(request -> Server.status(401));
        outbox.configure("[kinds.api]\nbearer = \"hush\"");
        assertThat(outbox.call("send", url, "--kind", "api").expect(1).err())
                .contains("only to the origin of the kind's url");
    }

    @Test
    void anOperationsOwnHeaderOutranksTheConfigWhichOutranksADefault() {
        kind("headers = { Content-Type = \"text/csv\", X-Site = \"north\" }");
        outbox.call("send", "--kind", "api", "-d", "x", "-H", "x-site: south").ok();
        assertThat(server.requests().get(0).headers())
                .containsEntry("content-type", "text/csv")
                .containsEntry("x-site", "south");
    }

    @Test
    void anOAuthTokenIsReusedUntilItExpiresOrIsRefused() {
        AtomicInteger issued = new AtomicInteger();
        Server tokens = closing(new Server()
                .answer(request -> Server.reply(
                        200, "{\"access_token\":\"token-" + issued.incrementAndGet() + "\",\"expires_in\":3600}"))
                .start());
        kind("oauth2 = { token_url = \"" + tokens.url()
                + "\", client_id = \"till\", client_secret = \"a b\", scope = \"read write\" }");
        inLanes(8);
        closing(outbox.startRunner("--watch"));
        outbox.call("send", "--kind", "api", "--group", 0).ok();
        Driver.until(() -> outbox.count("delivered") == 9);
        assertThat(authorizations()).containsOnly("Bearer token-1");
        assertThat(tokens.bodies()).containsExactly("grant_type=client_credentials&scope=read+write");
        assertThat(tokens.requests().get(0).header("Authorization"))
                .isEqualTo(Header.basic("A", "till:a+b").value());

        outbox.clock.advance(Duration.ofHours(1));
        server.inTurn(Server.OK, Server.status(401), Server.OK);
        outbox.call("send", "--kind", "api").ok();
        outbox.call("send", "--kind", "api").ok();
        assertThat(authorizations()).endsWith("Bearer token-2", "Bearer token-2", "Bearer token-3");
    }

    @Test
    void aTokenServerThatRefusesParksNothing() {
        Server tokens = closing(new Server()
                .answer(request -> Server.reply(400, "invalid_client HUSH"))
                .start());
        kind("oauth2 = { token_url = \"" + tokens.url() + "\", client_id = \"till\", client_secret = \"HUSH\" }");
        inLanes(1);
        assertThat(outbox.call("run").expect(75).err())
                .contains("no OAuth2 token", "invalid_client")
                .doesNotContain("HUSH");
    }

    @Test
    void theStandardWebhooksLibraryAcceptsEachAttemptsSignature() throws Exception {
        String secret = "whsec_" + Base64.getEncoder().encodeToString("twenty-four secret bytes".getBytes(UTF_8));
        server.inTurn(Server.status(500), Server.OK);
        kind("sign = \"" + secret + "\"");
        outbox.enqueue("--kind", "api", "--json", "{\"town\": \"Málaga\"}");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofMinutes(1));
        outbox.call("run").ok();
        for (Server.Seen seen : server.requests()) {
            Map<String, List<String>> headers = new HashMap<>();
            seen.headers().forEach((name, value) -> headers.put(name, List.of(value)));
            new Webhook(secret).verify(seen.text(), HttpHeaders.of(headers, (name, value) -> true));
        }
        assertThat(server.requests())
                .extracting(seen -> seen.header("webhook-timestamp"))
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @Test
    void aRefusalOfAWholeUrlPointsAtTheKindThatHasCredentialsForIt() {
        server.answer(request -> Server.status(401));
        kind("bearer = \"hush\"");

        assertThat(outbox.call("send", url + "/orders").expect(1).err()).contains("--kind api");
    }

    @Test
    void aTokenServerGetsItsParametersInTheFormAndItsRetryAfterIsObeyed() {
        Server tokens = closing(new Server()
                .inTurn(Server.reply(429, "", "Retry-After: 600"), Server.reply(200, "{\"access_token\":\"t\"}"))
                .start());
        kind(
                "oauth2 = { token_url = \"" + tokens.url()
                        + "\", client_id = \"till\", client_secret = \"a b\", auth = \"post\", params = { audience = \"x&y\" } }");
        inLanes(1);

        outbox.call("run").expect(75);
        outbox.call("run", "--now").expect(75);
        outbox.clock.advance(Duration.ofSeconds(601));
        outbox.call("run").ok();

        assertThat(tokens.requests()).hasSize(2).allMatch(request -> request.header("Authorization") == null);
        assertThat(tokens.bodies().get(1).split("&", -1))
                .containsExactlyInAnyOrder(
                        "grant_type=client_credentials", "client_id=till", "client_secret=a+b", "audience=x%26y");
    }
}
