package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import outbox.cli.Cli;
import outbox.cli.session.Inputs;
import outbox.cli.session.ProcessContext;
import outbox.cli.terminal.Output;
import outbox.support.Driver;
import outbox.support.Raw;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.util.Clock;

class PromisesTest extends Scenario {
    @Test
    void anIdIsPrintedOnlyForWhatAnotherConnectionCanAlreadyRead() {
        AtomicLong storedWhenPrinted = new AtomicLong();
        OutputStream watcher = new OutputStream() {
            @Override
            public void write(int b) {
                storedWhenPrinted.set(Raw.number(outbox.store, "SELECT count(*) FROM operation"));
            }
        };
        Output err = new Output(OutputStream.nullOutputStream(), 0);
        new Cli(new ProcessContext(
                        outbox.environment,
                        directory,
                        new Inputs(directory, InputStream.nullInputStream()),
                        new Output(watcher, 0),
                        err,
                        Clock.SYSTEM,
                        new Random(1),
                        stop -> {}))
                .run(List.of("enqueue", url));
        assertThat(storedWhenPrinted).hasValue(1);
    }

    @Test
    void aCommitThatFailsPrintsNoIdAndLeavesNothing() {
        outbox.enqueue(url, "-d", "first");
        Raw.execute(outbox.store, "CREATE TRIGGER refuse BEFORE UPDATE ON kind BEGIN SELECT raise(ABORT, 'no'); END");
        Result result = outbox.call("enqueue", url, "-d", "second");
        assertThat(result.code()).isNotZero();
        assertThat(result.out()).isEmpty();
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(1L);
    }

    @Test
    void whatCannotBeDeliveredParksAndHoldsNothingUp() {
        server.answer(request -> Server.status(Integer.parseInt(request.text())));
        outbox.enqueue(url, "-d", "200", "--ttl", "1m");
        outbox.enqueueLines(List.of("422", "500", "201"), url);
        outbox.clock.advance(Duration.ofDays(400));
        outbox.call("run", "--drain", "--max-attempts", 2, FAST).expect(1);
        assertThat(server.bodies()).containsExactly("422", "500", "500", "201");
        assertThat(outbox.call("list-failed", "--json").rows())
                .extracting(row -> row.get("parked_reason").asText())
                .containsExactly("expired", "rejected", "exhausted");
    }

    @Test
    void everyAttemptCarriesTheSameKeyAndBytes() {
        server.inTurn(Server.DROP, Server.status(500), Server.status(403), Server.OK);
        long id = outbox.enqueue(url, "--json", "{\"price\":  19.90, \"town\": \"Málaga\"}");
        outbox.call("run", "--drain", FAST).expect(1);
        outbox.call("retry", id).ok();
        outbox.call("run").ok();
        assertThat(field(id, "may_have_been_applied")).isEqualTo("false");
        assertThat(server.keys()).hasSize(4).containsOnly(field(id, "key"));
        assertThat(server.bodies()).containsOnly("{\"price\":  19.90, \"town\": \"Málaga\"}");
    }

    @Test
    void orderFollowsTheSequenceAndNeverTheClock() {
        for (int i = 0; i < 5; i++) {
            outbox.enqueue(url, "-d", i);
            outbox.clock.jump(Duration.ofDays(i % 2 == 0 ? -9 : 4));
        }
        outbox.call("run").ok();
        assertThat(server.bodies()).isEqualTo(Driver.numbers(5));
    }

    @Test
    void aRetriedOperationGoesBackToItsPlace() {
        server.inTurn(Server.status(400), Server.OK);
        List<Long> ids = outbox.enqueueLines(Driver.numbers(3), url);
        outbox.call("run", "--limit", 1).expect(1);
        outbox.call("retry", ids.get(0)).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "0", "1", "2");
    }

    @Test
    void beingOfflineSpendsNoAttemptsHoweverLong() {
        Server down = closing(new Server());
        long id = outbox.enqueue(down.url(), "-d", "x");
        for (int day = 0; day < 5; day++) {
            outbox.call("run", "--max-attempts", 1).expect(75);
            outbox.clock.advance(Duration.ofDays(1));
        }
        assertThat(field(id, "attempts")).isEqualTo("0");
        outbox.call("run", "--max-attempts", 1, "--count-offline").expect(1);
        assertThat(field(id, "parked_reason")).isEqualTo("exhausted");
    }

    @Test
    void aDestinationThatBacksOffGetsOneProbeFromEachLaneInTurn() {
        server.answer(request -> Server.status(429));
        for (String group : List.of("a", "b", "c")) {
            outbox.enqueueLines(Collections.nCopies(50, group), url, "--group", group);
        }
        outbox.call("run", "--parallel", 1).expect(75);
        for (int i = 0; i < 3; i++) {
            outbox.clock.advance(Duration.ofMinutes(6));
            outbox.call("run", "--backoff", "1m").expect(75);
            outbox.call("run").expect(75);
        }
        assertThat(server.bodies()).containsExactly("a", "b", "c", "a");
    }

    @Test
    void whatStoppedSaysWhyAndWhatToTypeNext() {
        server.answer(request -> Server.reply(422, "sku \"A-19\" does not exist"));
        outbox.enqueue(url, "-d", "x");
        outbox.enqueue(closing(new Server()).url(), "-d", "y");
        assertThat(outbox.call("run", "--backoff", "1m").expect(1).all())
                .contains(
                        "0 delivered, 1 parked, 1 waiting",
                        "#1 was rejected: 422 sku \"A-19\" does not exist",
                        "connection refused",
                        "`outbox show 1`");
        assertThat(outbox.call("status").ok().out())
                .contains("A-19", "connection refused", "next try in", "`outbox show 1`");
        assertThat(outbox.call("show", 1).ok().out()).contains("A-19", "`outbox retry 1`", "`outbox discard 1`");
    }
}
