package outbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import outbox.support.Programs;
import outbox.support.Server;

class RequestsTest extends GatewayScenario {

    @Test
    void readsPassThroughWithCredentialsAndAreNotKept() throws IOException {
        server.answer(request -> request.method().equals("HEAD")
                ? raw("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 7\r\n\r\n")
                : Server.reply(500, "busy"));
        open();
        Program program = closing(new Program(port));
        assertThat(program.call("HEAD /sales", "").header("Content-Length")).isEqualTo("7");
        for (String method : List.of("GET", "OPTIONS")) {
            Program.Answer answer = program.call(method + " /sales", "");
            assertThat(List.of(answer.status(), answer.body())).containsExactly(500, "busy");
        }
        assertThat(server.requests())
                .hasSize(3)
                .allMatch(seen -> seen.header("Authorization").endsWith(TOKEN));
        server.close();
        assertThat(program.call("GET /sales", "").status()).isEqualTo(502);
        assertThat(outbox.call("list", "--json").ok().out()).isEmpty();
    }

    @Test
    void queriesAndLoginsAreNeverKeptSoAnOutageIsNoEmptySuccess() throws IOException {
        Map<String, String> questions = Map.of(
                "POST /query?db=site&q=SELECT+v+FROM+t", "",
                "POST /influx/query", "db=site&q=SHOW DATABASES",
                "POST /api/v2/query?org=o", "from(bucket: b)",
                "POST /token", "client_id=till&grant_type=password",
                "POST /token?grant_type=client_credentials", "",
                "POST /login", "{\"grant_type\":\"password\"}",
                "PROPFIND /photos", "",
                "REPORT /calendar", "<query/>");
        server.answer(request -> Server.reply(200, request.text()));
        open("batch = { format = 'lines' }");
        for (Map.Entry<String, String> question : questions.entrySet()) {
            Program.Answer answer = call(question.getKey(), question.getValue());
            assertThat(List.of(answer.status(), answer.body()))
                    .as(question.getKey())
                    .containsExactly(200, question.getValue());
        }
        server.close();
        for (Map.Entry<String, String> question : questions.entrySet()) {
            assertThat(call(question.getKey(), question.getValue()).status())
                    .as(question.getKey())
                    .isEqualTo(502);
        }
        assertThat(outbox.call("list", "--json").ok().out()).isEmpty();
    }

    @Test
    void aWriteThatOnlyResemblesAQuestionIsKept() throws IOException {
        server.close();
        open();
        assertQueued(call("POST /query", "name=Ann&faq=1"), 1);
        assertQueued(call("POST /log", "refused /token?a=1&grant_type=password"), 2);
        assertQueued(call("POST /log", "{\"seen\":\"a&grant_type=password\"}"), 3);
        assertQueued(call("POST /query?q=DROP+SERIES+FROM+t", "", "Idempotency-Key: once"), 4);
    }

    @Test
    void headersThatAnyConnectionLineNamesStayOnTheHop() throws IOException {
        open();
        call("POST /x", "x", "Connection: A,\tB", "Connection: C", "A: 1", "B: 2", "C: 3", "D: 4");
        Server.Seen seen = server.writes().get(0);
        assertThat(Stream.of("A", "B", "C", "D").map(seen::header).filter(value -> value != null && !value.isEmpty()))
                .containsExactly("4");
    }

    @Test
    void chunksPastTheLimitAreTooLargeLikeAnyOtherBody() throws IOException {
        port = Programs.freePort();
        outbox.configure("max_size = '1MiB'\n[kinds.api]\nurl = '" + url + "'\ngateway = '127.0.0.1:" + port + "'");
        start();
        Program program = closing(new Program(port));
        program.write("PUT /a HTTP/1.1\r\nHost: 127.0.0.1\r\nTransfer-Encoding: chunked\r\n\r\n100001\r\n"
                + "x".repeat(0x100001) + "\r\n0\r\n\r\n");
        assertThat(program.answer(true).status()).isEqualTo(413);
    }

    @Test
    void keepGetsStoresAGetLikeAWrite() throws IOException {
        server.close();
        open("gateway = { listen = 'localhost:PORT', keep_gets = true }");
        assertQueued(call("GET /report?t=21", ""), 1);
        assertThat(call("HEAD /report", "").status()).isEqualTo(502);
        assertThat(field(1, "method")).isEqualTo("GET");
    }

    @Test
    void oneConnectionTakesChunksExpectOddBytesAndHttp10() throws IOException {
        server.answer(request -> Server.reply(200, request.text()));
        open();
        Program program = closing(new Program(port));
        program.write(
                "PUT /a HTTP/1.1\r\nHost: 127.0.0.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
        assertThat(program.answer(false).status()).isEqualTo(100);
        program.write("1\r\nh\r\n1\r\ni\r\n0\r\n\r\n");
        assertThat(program.answer(true).body()).isEqualTo("hi");
        assertThat(program.call("POST /caf\u00e9|x", "latin", "X-Name: Ren\u00e9")
                        .body())
                .isEqualTo("latin");
        assertThat(server.writes().get(1).target()).isEqualTo("/v1/caf%E9|x");
        program.write("POST /b HTTP/1.0\r\nContent-Length: 3\r\n\r\nold");
        assertThat(program.answer(true).body()).isEqualTo("old");
        assertThat(program.isClosedByGateway()).isTrue();
    }

    @Test
    void linesForInfluxDbAreDatedAlsoWhenTheyComeCompressed() throws IOException {
        open();
        call("POST /write?db=site&precision=s", "t v=1");
        call("POST /write?db=site&precision=s", gzip("t v=2"), "Content-Encoding: gzip");
        call("POST /write?db=site&precision=s", gzip("t v=3 5"), "Content-Encoding: gzip");
        assertThat(server.bodies().subList(0, 2)).allMatch(body -> body.matches("t v=[12] \\d{10}\\s*"));
        assertThat(server.writes().get(2).header("Content-Encoding")).isEqualTo("gzip");
    }

    @Test
    void webPagesOtherHostsDotsAndTunnelsAreRefused() throws IOException {
        open();
        for (String method : List.of("POST", "GET")) {
            for (String header :
                    List.of("Origin: null", "Sec-Fetch-Site: none", "Host: page.example", "Host: 127.0.0.1.example")) {
                assertThat(call(method + " /x", "", header).status()).as(header).isEqualTo(403);
            }
            for (String target :
                    List.of("/../x", "/a/./b", "/%2e%2E/x", "/a%2f..%2fb", "/..?x", "*", "x", "http://localhost/..")) {
                assertThat(call(method + " " + target, "").status()).as(target).isEqualTo(400);
            }
        }
        for (String line : List.of("CONNECT localhost:" + port, "CONNECT /", "TRACE /")) {
            assertThat(call(line, "").status()).as(line).isEqualTo(400);
        }
        assertThat(server.requests()).isEmpty();
        assertThat(call("POST /x", "", "Sec-Fetch-Mode: cors").status()).isEqualTo(200);
    }

    @Test
    void aTargetThatNamesAHostStaysUnderTheKindsUrl() throws IOException {
        Server other = closing(new Server().start());
        open();
        String host = "//127.0.0.1:" + other.port();
        call("POST http:" + host + "/a", "x");
        call("GET " + host + "/b", "");
        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/v1/a", "/v1" + host + "/b");
        assertThat(other.requests()).isEmpty();
    }

    @Test
    void aSecretUrlThatPointsAtTheGatewayLosesNothingAndMakesNoCopy() throws IOException {
        port = Programs.freePort();
        outbox.environment.put("URL", "http://127.0.0.1:" + port);
        outbox.configure("[kinds.api]\nurl = { env = 'URL' }\ngateway = '127.0.0.1:" + port + "'");
        start();
        assertThat(call("GET /x", "").status()).isEqualTo(508);
        assertQueued(call("POST /x", "x"), 1);
        assertThat(outbox.call("show", 1).out()).contains("points at a gateway");
        assertThat(outbox.count("delivered")).isZero();
    }
}
