package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

class PortalTest extends Scenario {
    static Stream<Server.Reply> portals() {
        return Stream.of(
                Server.PAGE,
                Server.reply(200, "GIF89a", "Content-Type: image/gif"),
                Server.reply(200, "", "Refresh: 0; url=/login"),
                Server.reply(200, "", "Content-Type: text/html"),
                Server.reply(200, "\ufeff" + " ".repeat(1900) + "<!-- hotel -->\n<html>Log in</html>"),
                Server.reply(302, "", "Location: http://login.test/"),
                Server.reply(303, "", "Location: /login"),
                Server.reply(307, "", "Location: https://login.test/"));
    }

    @ParameterizedTest
    @MethodSource("portals")
    void behindAPortalOnlyTheCheckIsRepeatedAndNothingIsSpent(Server.Reply portal) {
        server.answer(request -> portal);
        outbox.enqueueLines(Driver.numbers(3), url, "-H", "Authorization: Bearer hush");
        for (int day = 0; day < 3; day++) {
            assertThat(outbox.call("run", "--max-attempts", 1).expect(75).err()).contains("captive portal");
            outbox.clock.advance(Duration.ofDays(1));
        }
        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("POST", "GET", "GET", "GET");
        assertThat(server.requests().get(1).header("Authorization")).isNull();
        server.answer(request -> Server.status(request.method().equals("GET") ? 404 : 200));
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "0", "1", "2");
    }

    @Test
    void aServersOwnPagesAndRedirectsFollowTheTable() {
        server.answer(request -> switch (request.text()) {
            case "page" -> Server.PAGE;
            case "redirect" -> Server.reply(302, "", "Location: /thanks");
            default -> Server.status(404);
        });
        outbox.enqueue(url, "-d", "page");
        outbox.enqueue(url + "/form", "-d", "redirect");
        outbox.call("run").expect(1);
        assertThat(List.of(outbox.state(1), outbox.state(2))).containsExactly("delivered", "parked");
    }

    @Test
    void neitherAMislabelledOkNorAnUpgradeToHttpsIsSuspected() {
        server.inTurn(
                Server.reply(200, "OK", "Content-Type: text/html"),
                Server.reply(302, "", "Location: https://127.0.0.1/"));
        outbox.enqueue(url, "-d", "x");
        outbox.enqueue(url + "/form", "-d", "x");
        outbox.call("run").expect(1);
        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("POST", "POST");
    }

    @Test
    void aReplyOfNothingButCommentsIsNoPage() {
        server.answer(request -> Server.reply(200, "<!---->".repeat(280) + "<ok/>"));
        outbox.call("send", url).ok();
        assertThat(server.requests()).hasSize(1);
    }

    @Test
    void thePortalCheckCanBeSwitchedOff() {
        server.answer(request -> Server.PAGE);
        kind();
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.call("run").expect(75);
        kind("portal_check = false");
        outbox.call("run", "--now").ok();
        assertThat(server.bodies()).containsExactly("x", "x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"No credit left", "[Blocked] Reference %s"})
    void aReplyOfAnotherTypeThanBeforeIsCheckedOnce(String page) {
        server.answer(request -> Server.reply(200, "{}", "Content-Type: application/json"));
        outbox.call("send", url, "-d", "0").ok();
        server.answer(request -> Server.reply(200, page.formatted(UUID.randomUUID()), "Content-Type: text/plain"));
        outbox.enqueueLines(List.of("1", "2", "3"), url);
        outbox.call("run").expect(75);

        server.answer(
                request -> Server.reply(request.method().equals("GET") ? 404 : 200, "OK", "Content-Type: text/plain"));
        outbox.call("run", "--now").ok();

        assertThat(server.requests())
                .extracting(Server.Seen::text)
                .containsExactly("0", "1", "", "", "1", "", "2", "3");
    }

    @Test
    void theSamePageUnderARefusalIsAPortalEvenIfItsWordsHoldThePath() {
        server.answer(
                request -> Server.reply(request.method().equals("GET") ? 403 : 200, "<html><title>Sign in</title>"));
        outbox.enqueue(url + "/in", "-d", "x");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }

    static Stream<List<Server.Reply>> realServers() {
        Server.Reply thanks = Server.reply(200, "<html><title>Thanks</title></html>", "Content-Type: text/html");
        return Stream.of(
                List.of(thanks, Server.reply(200, "<html><title>My app</title></html>", "Content-Type: text/html")),
                List.of(thanks, Server.reply(302, "", "Location: /login")),
                List.of(thanks, Server.DROP),
                List.of(Server.reply(200, "<p>Saved as 41</p>", "Content-Type: text/html"), Server.PAGE));
    }

    @ParameterizedTest
    @MethodSource("realServers")
    void aServerThatGivesUnknownPathsAnotherReplyIsNoPortal(List<Server.Reply> formAndUnknown) {
        server.answer(request -> switch (request.target()) {
            case "/form" -> formAndUnknown.get(0);
            case "/login" -> Server.PAGE;
            default -> formAndUnknown.get(1);
        });
        outbox.enqueueLines(Driver.numbers(2), url + "/form");

        outbox.call("run").ok();

        assertThat(server.bodies()).containsExactly("0", "1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "200|Content-Type: text/html|<html><body>Sign in to reach URL <input value='NONCE'>",
                "200|Content-Type: text/html|<html><title>Hotel NONCE</title><script>go('URL')</script>",
                "200|Content-Type: text/plain|Blocked: URL (reference NONCE)",
                "302|Location: /login?next=URL&n=NONCE|",
                "303|Location: http://portal.test/s/NONCE/go/URL|"
            })
    void aPortalIsKnownWhateverNonceOrUrlIsInItsReply(String reply) {
        server.answer(request -> Server.reply(200, "{}"));
        outbox.call("send", url, "-d", "first").ok();
        server.answer(request -> {
            String[] parts = reply.replace("URL", url + request.target())
                    .replace("NONCE", UUID.randomUUID().toString())
                    .split("[|]", -1);
            return Server.reply(Integer.parseInt(parts[0]), parts[2], parts[1]);
        });
        outbox.enqueue(url + "/in", "-d", "x");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }

    @Test
    void aPortalMayShowAPostThePageThatItRedirectsAGetTo() {
        server.answer(
                request -> request.target().contains("check") ? Server.reply(302, "", "Location: /in") : Server.PAGE);
        outbox.enqueue(url, "-d", "x");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }

    @Test
    void aSuspicionEndsWhenItsOperationLeaves() {
        server.answer(request -> request.target().equals("/api") ? Server.reply(200, "{}") : Server.PAGE);
        outbox.enqueue(url + "/form", "-d", "form");
        outbox.enqueue(url + "/api", "-d", "api");
        outbox.call("run").expect(75);

        outbox.call("discard", 1).ok();

        outbox.call("run", "--now").ok();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<html><title>Sign in</title>",
                "<html><title>Redirecting</title><meta http-equiv=refresh content='0; url=LOGIN?n=1'>",
                "<html><script>window.location.href='LOGIN'</script>"
            })
    void aPortalMayRedirectTheCheckToALoginThatIsOutOfReach(String page) {
        String login = closing(new Server()).url() + "/login";
        server.answer(request -> request.method().equals("GET")
                ? Server.reply(302, "", "Location: " + login)
                : Server.reply(200, page.replace("LOGIN", login)));
        outbox.enqueue(url, "-d", "x");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<html><title>Hotel</title><button onclick=\"location.href='/accept'\">Accept</button>",
                "<html><title>Hotel</title><meta http-equiv=refresh content='0;url=login.html'>"
            })
    void aPortalsPageIsKnownByItsTitleWhereverItPoints(String page) {
        server.answer(request -> request.target().contains("check")
                ? Server.reply(302, "", "Location: /splash")
                : Server.reply(200, page));
        outbox.enqueue(url + "/api/orders", "-d", "x");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }

    @Test
    void aRedirectToAnotherOriginIsNotTakenForOneThatHasPassed() {
        Server portal = closing(new Server());
        portal.answer(request -> Server.PAGE);
        server.answer(request -> switch (request.target()) {
            case "/form" -> Server.reply(303, "", "Location: /");
            case "/" -> Server.PAGE;
            default -> Server.status(404);
        });
        outbox.call("send", "-L", "-d", "1", url + "/form").ok();

        server.answer(request -> Server.reply(303, "", "Location: " + portal.url() + "/?url=x"));
        outbox.enqueue("-L", "-d", "2", url + "/form");

        assertThat(outbox.call("run").expect(75).err()).contains("captive portal");
    }
}
