package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

/** Exactly which operations an outage gets to see, and when. */
class RoundsTest extends Scenario {
    /** The bodies that a run sends once so many minutes have passed. */
    private String runAfter(int minutes, Object... flags) {
        outbox.clock.advance(Duration.ofMinutes(minutes));
        int before = server.bodies().size();
        outbox.call("run", List.of(flags));
        return String.join(" ", server.bodies().subList(before, server.bodies().size()));
    }

    private Duration waitOf(long id) {
        return Duration.between(outbox.clock.now(), Instant.parse(field(id, "next_attempt_at")));
    }

    @Test
    void afterRefusalsEachRoundTriesTheThreeOldestAndTwiceAsManyNewOnesAndThenTheOthersInTurn() {
        server.answer(request -> Server.status(403));
        outbox.enqueueLines(Driver.numbers(17), url);

        assertThat(IntStream.range(0, 5).mapToObj(round -> runAfter(6)))
                .containsExactly("0 1 2 3 4 5 6", "0 1 2 7 8 9 10 11 12 13 14", "0 1 2 15 16", "0 1 2 3", "0 1 2 4");
    }

    @Test
    void afterFailuresRoundsBeginInHalfAnHourAndEachTriesOneMore() {
        server.answer(request -> Server.status(500));
        outbox.enqueueLines(Driver.numbers(5), url);

        assertThat(List.of(runAfter(0), runAfter(29))).containsOnly("0");
        assertThat(IntStream.range(0, 5).mapToObj(round -> runAfter(61)))
                .containsExactly("0 1 2 3", "0 1 2 4", "0 1 2 3", "0 1 2 4", "0 1 2 3");
    }

    @Test
    void whereALaneMustWaitBetweenTriesOnlyEveryEighthRoundGoesPastItsOldest() {
        server.answer(request -> Server.status(500));
        kind("rate = \"1/2s\"");
        outbox.enqueueLines(Driver.numbers(3), "--kind", "api", "-X", "POST");

        assertThat(String.join(
                        " ",
                        IntStream.range(0, 19).mapToObj(round -> runAfter(61)).toList()))
                .isEqualTo("0 0 0 0 0 0 1 0 0 2 0 0 0 0 0 0 0 0 1");
    }

    @ParameterizedTest
    @CsvSource({"500, 0 1", "502, 0"})
    void aLaterWriteToTheSameUrlIsTriedEarlyOnlyIfTheServerItselfSaysThatItFailed(int status, String sent) {
        server.answer(request -> Server.status(status));
        outbox.enqueueLines(Driver.numbers(2), url, "-X", "PUT");
        runAfter(0);

        assertThat(runAfter(61)).isEqualTo(sent);
        assertThat(outbox.count("pending")).isEqualTo(2);
    }

    @Test
    void aWriteParksOnceALaterOneToItsUrlHasLostItsReply() {
        server.answer(request -> request.text().equals("0") ? Server.status(500) : Server.DROP);
        outbox.enqueueLines(Driver.numbers(2), url, "-X", "PUT");
        runAfter(0);
        runAfter(61);

        assertThat(field(1, "parked_reason")).isEqualTo("superseded");
    }

    @Test
    void aWriteIsExportedParkedWhileALaterOneToItsUrlIsInFlight() {
        List<String> exported = new ArrayList<>();
        server.answer(request -> {
            if (request.text().equals("1")) {
                outbox.call("export")
                        .ok()
                        .rows()
                        .forEach(row -> exported.add(row.get("state").asText() + " "
                                + row.path("superseded").asBoolean()));
            }
            return Server.status(500);
        });
        outbox.enqueueLines(Driver.numbers(3), url, "-X", "PUT");
        runAfter(0);
        runAfter(61);

        assertThat(exported).containsExactly("parked true", "pending false", "pending false");
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 0"})
    void aRefusalAtANewAddressParksAtOnceUnlessThreeWait(int waiting, int parked) {
        server.answer(request -> Server.status(404));
        outbox.enqueueLines(Driver.numbers(waiting), url);
        runAfter(0);

        assertThat(outbox.count("parked")).isEqualTo(parked);
    }

    @Test
    void threeRefusalsInARowAreAnOutageOnlyIfTheyAreAlike() {
        for (List<String> statuses : List.of(List.of("403", "403", "403"), List.of("403", "404", "403"))) {
            server.answer(request -> Server.status(Integer.parseInt(request.text())));
            String kind = String.join("", statuses);
            outbox.enqueueLines(statuses, url, "--kind", kind);
            outbox.enqueue(url + "/other", "-d", "200", "--kind", kind);
        }

        // Those in doubt are asked again, and the others are not.
        assertThat(runAfter(0, "--kind", "403403403")).isEqualTo("403 403 403 200 403 403 403");
        assertThat(runAfter(0, "--kind", "403404403")).isEqualTo("403 404 403 200");
        assertThat(outbox.count("parked")).isEqualTo(6);
    }

    @Test
    void aNewOperationDoesNotWaitForTheBackoffOfOneThatIsPassed() {
        server.answer(request -> Server.status(request.text().equals("bad") ? 500 : 200));
        outbox.enqueue(url, "-d", "bad");
        IntStream.range(0, 12).forEach(round -> runAfter(61));

        outbox.enqueue(url, "-d", "first");
        assertThat(runAfter(0)).isEqualTo("bad first bad");
        outbox.enqueue(url, "-d", "second");
        assertThat(runAfter(0)).contains("second");
    }

    @ParameterizedTest
    @CsvSource({"403, 1, 5", "500, 1, 60", "500, 400000, 120", "500, 2000000, 360"})
    void theLongestBackoffDependsOnTheAnswerAndOnWhatEachAttemptCosts(int status, int bytes, int minutes) {
        outbox.call("send", url, "-d", "the address works").ok();
        server.answer(request -> Server.status(status));
        long id = outbox.feed("x".repeat(bytes), "enqueue", url, "-d", "@-").id();
        IntStream.range(0, 14).forEach(round -> runAfter(361));

        assertThat(waitOf(id))
                .isBetween(Duration.ofMinutes(minutes).dividedBy(2).minusSeconds(20), Duration.ofMinutes(minutes));
    }

    @Test
    void amongManyLanesThatAreRefusedEachRunTriesTwiceAsMany() {
        server.answer(request -> Server.status(403));
        outbox.enqueueLines(
                Driver.numbers(80).stream()
                        .map(number -> "{\"g\":" + number + "}")
                        .toList(),
                url,
                "--json",
                "@-",
                "--group-field",
                "g");

        assertThat(IntStream.range(0, 4)
                        .mapToObj(round -> runAfter(6, "--parallel", 1).split(" ", -1).length))
                .containsExactly(5, 11, 16, 32);
    }
}
