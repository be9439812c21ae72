package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

class OutputTest extends Scenario {
    private static final List<String> VIEWS = List.of(
            "list",
            "list --json",
            "list-failed",
            "list-failed --json",
            "show 1",
            "show 1 --json",
            "status",
            "status --json",
            "status --prometheus",
            "retry --all -n");

    private String everyView() {
        return VIEWS.stream()
                .map(view -> outbox.call(List.of(view.split(" ", -1))).ok().all())
                .collect(Collectors.joining());
    }

    @Test
    void anOperationHasItsFieldsAndWhatIsAbsentIsNull() {
        outbox.enqueue("HTTP://Api.Test:80/a", "--key", "k");
        assertThat(outbox.call("list", "--json").out().replaceAll("\\d{4}-[\\d-]+T[\\d:.]+Z", "TIME"))
                .startsWith("""
                {"id":1,"key":"k","kind":"api.test","group":null,"state":"pending","method":"GET","url":"HTTP://Api.Test:80/a",\
                "attempts":0,"enqueued_at":"TIME","next_attempt_at":"TIME","parked_reason":null,"last_status":null,"last_error":null,""");
    }

    @Test
    void secretsAreMaskedUnlessAskedFor() {
        server.answer(request -> Server.reply(400, "you sent " + request.target() + " " + request.headers()));
        outbox.enqueue(
                url + "/?api_key=HUSH1",
                "-u",
                "me:HUSH2",
                "-H",
                "X-Api-Key: HUSH3",
                "--json",
                "{\"password\": \"HUSH4\"}");
        assertThat(outbox.call("run").expect(1).all() + everyView())
                .contains("you sent")
                .doesNotContain("HUSH", "bWU6SFVTSDI");
        assertThat(outbox.call("show", 1, "--reveal").out()).contains("HUSH1", "bWU6SFVTSDI", "HUSH3", "HUSH4");
    }

    @Test
    void controlCharactersFromAServerOrAUserNeverReachTheTerminal() {
        String hostile = "\033[2J\007\u009b" + (char) 0x202e;
        server.answer(request -> Server.reply(400, hostile));
        outbox.enqueue(url, "-d", hostile, "--group", "'; DROP TABLE lane; --" + (char) 0x202e);
        assertThat(outbox.call("run").expect(1).all()
                        + everyView()
                        + outbox.call("export").out())
                .contains("\\x1b[2J")
                .matches("[ -~\n]*");
        assertThat(outbox.call("show", 1, "--reply").out()).isEqualTo(hostile);
        outbox.columns = 80;
        assertThat(outbox.call("show", 1, "--reply").out()).startsWith("\\x1b");
    }

    @Test
    void aTerminalShowsManyParkedOperationsAtAGlance() {
        server.answer(request -> request.text().endsWith("0")
                ? Server.reply(409, "till is closed")
                : Server.reply(422, "sku A-" + request.text() + " does not exist, " + "and so on ".repeat(20)));
        outbox.enqueueLines(Driver.numbers(300), url + "/" + "long/".repeat(30));
        outbox.columns = 80;
        assertThat(outbox.call("run").expect(1).err()).contains("\r0 delivered, 0 parked, 300 waiting", "and 295 more");
        for (String view : List.of("list-failed", "status", "show 2")) {
            assertThat(outbox.call(List.of(view.split(" ", -1))).ok().all().lines())
                    .hasSizeLessThan(24)
                    .allMatch(line -> line.length() <= 80);
        }
        assertThat(outbox.call("list-failed").out())
                .containsPattern("270 +rejected +--like 2 +422 sku")
                .containsPattern("30 +rejected +--like 1 +409 till")
                .contains("`outbox retry --like 2`");
        outbox.columns = 0;
        assertThat(outbox.call("list-failed").out().lines()).hasSize(301);
    }

    @Test
    void quietPrintsOnlyParkings() {
        server.inTurn(Server.OK, Server.status(400));
        outbox.enqueue(url);
        outbox.enqueue(closing(new Server()).url());
        assertThat(outbox.call("run", "--quiet").expect(75).all()).isEmpty();
        outbox.enqueue(url);
        assertThat(outbox.call("run", "--quiet").expect(1).all()).startsWith("outbox: #3 was rejected");
    }

    @Test
    void checkSpeaksNagios() {
        outbox.enqueue(url);
        assertThat(outbox.call("status", "--check").ok().out()).startsWith("OK: 1 waiting");
        outbox.clock.advance(Duration.ofHours(2));
        assertThat(outbox.call("status", "--check").expect(1).out()).startsWith("WARNING");
        outbox.call("status", "--check", "--max-age", "3h").ok();
        outbox.call("status", "--check", "--max-age", "soon").expect(3);
        outbox.configure("nonsense");
        assertThat(outbox.call("status", "--check").expect(3).out()).startsWith("UNKNOWN");
    }
}
