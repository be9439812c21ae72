package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

class BatchesTest extends Scenario {
    private List<Long> add(String... bodies) {
        return outbox.enqueueLines(List.of(bodies), "--kind", "api");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "format = \"array\" | [{\"a\": 1.0},2] | application/json",
                "format = \"object\", field = \"events\" | {\"events\":[{\"a\": 1.0},2]} | application/json",
                "format = \"lines\" | {\"a\": 1.0}~2~ | text/plain; charset=utf-8"
            })
    void bodiesAreSplicedInAsBytes(String format, String sent, String type) {
        kind("batch = { " + format + " }");
        add("{\"a\": 1.0}", "2");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly(sent.replace('~', '\n'));
        assertThat(server.requests().get(0).header("Content-Type")).isEqualTo(type);
        assertThat(outbox.call("show", "--key", server.keys().get(0), "--json")
                        .ok()
                        .rows())
                .hasSize(2);
    }

    @Test
    void aBatchIsBoundedByCountAndBytesAndAnOversizedEventGoesAlone() {
        kind("batch = { size = 3, max_bytes = 9 }");
        add("1", "2", "3", "4", "55555", "6", "777777777777", "8");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("[1,2,3]", "[4,55555]", "[6]", "[777777777777]", "[8]");
    }

    @Test
    void onlyNeighboursWithTheSameRequestShareABatch() {
        kind("batch = {}");
        add("1", "2");
        outbox.enqueue("/other", "--kind", "api", "-d", "3");
        outbox.enqueue("--kind", "api", "-d", "4", "-H", "X-Site: north");
        add("5");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("[1,2]", "[3]", "[4]", "[5]");
    }

    @Test
    void aResendIsIdenticalAcrossACrashAndANewConfig() {
        server.inTurn(Server.DROP, Server.OK);
        kind("batch = { size = 5 }");
        add("1", "2");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofMinutes(1));
        claimAndDie();
        kind("batch = { size = 9, format = \"lines\" }", "gzip = true");
        add("3");
        outbox.call("recover", "--force").ok();
        outbox.call("run").ok();
        assertThat(server.bodies().subList(0, 2)).containsExactly("[1,2]", "[1,2]");
        assertThat(server.keys().get(1)).isEqualTo(server.keys().get(0));
    }

    @Test
    void anOperationThatWentUnansweredAloneStaysUnderItsOwnKey() {
        server.inTurn(Server.DROP, Server.OK);
        kind();
        add("1", "2", "3");
        outbox.call("run").expect(75);
        kind("batch = {}");
        outbox.call("run", "--now").ok();
        assertThat(server.bodies()).containsExactly("1", "1", "[2,3]");
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 413, 422})
    void halvingFindsTheGuiltyAndKeepsTheRestInOrder(int status) {
        server.answer(request -> Server.status(request.text().contains("3") ? status : 200));
        kind("batch = {}");
        add("1", "2", "3", "4", "5");
        outbox.call("run").expect(1);
        assertThat(server.bodies()).containsExactly("[1,2,3,4,5]", "[1,2,3]", "[1,2]", "[3]", "[4,5]");
        assertThat(server.keys()).doesNotHaveDuplicates();
        outbox.call("amend", 3, "-d", "9").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).endsWith("[9]");
    }

    @Test
    void aBatchThatMayHaveBeenAppliedParksWholeAndIsRetriedAndDiscardedWhole() {
        server.inTurn(Server.DROP, Server.status(400));
        kind("batch = {}");
        add("1", "2", "3");
        outbox.call("run", "--drain", FAST).expect(1);
        assertThat(outbox.call("retry", 2).ok().out()).startsWith("3 operations");
        outbox.call("run").expect(1);
        assertThat(server.bodies()).hasSize(3).containsOnly("[1,2,3]");
        assertThat(outbox.call("discard", 1, 3).ok().out()).startsWith("3 operations");
    }

    @Test
    void withSplitOffARefusedBatchParksWhole() {
        server.answer(request -> Server.status(422));
        kind("batch = { split = false }");
        add("1", "2");
        outbox.call("run").expect(1);
        assertThat(server.requests()).hasSize(1);
        assertThat(outbox.count("parked")).isEqualTo(2);
    }

    @Test
    void aStoredBatchExpiresWholeWithItsFirstMemberToExpire() {
        server.answer(request -> Server.status(500));
        kind("batch = {}");
        add("1");
        outbox.enqueue("--kind", "api", "-d", "2", "--ttl", "1m");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofMinutes(2));
        outbox.call("run").expect(1);
        assertThat(outbox.call("list-failed", "--reason", "expired", "--ids").ids())
                .containsExactly(1L, 2L);
    }

    @Test
    void aBodyThatDoesNotSuitTheFormatIsRefusedOrElseParked() {
        kind();
        add("1", "not json", "3");
        kind("batch = {}");
        outbox.call("enqueue", "--kind", "api", "-d", "1,2").expect(65);
        outbox.call("run").expect(1);
        assertThat(server.bodies()).containsExactly("[1]", "[3]");
        kind("batch = { format = \"lines\" }");
        outbox.call("enqueue", "--kind", "api", "-d", "a\nb").expect(65);
        outbox.enqueue("--kind", "api", "-d", "a\n");
        outbox.call("run").ok();
        assertThat(server.bodies()).endsWith("a\n");
    }

    @Test
    void aBatchWithADamagedMemberNeverGoesUnderItsOldKey() {
        server.inTurn(Server.status(503), Server.OK);
        kind("batch = {}");
        add("1", "2", "3");
        outbox.call("run").expect(75);
        Raw.execute(outbox.store, "UPDATE operation SET body = x'39' WHERE id = 2");
        outbox.call("run", "--now").expect(1);
        assertThat(server.bodies()).containsExactly("[1,2,3]", "[1]", "[3]");
        assertThat(server.keys()).doesNotHaveDuplicates();
    }
}
