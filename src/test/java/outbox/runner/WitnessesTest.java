package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

/** Witnesses, with a real store: what they do to older writes, and how they find their way past bad operations. */
class WitnessesTest extends Scenario {
    /** The bodies that a run sends once so many minutes have passed. */
    private String runAfter(int minutes, Object... flags) {
        outbox.clock.advance(Duration.ofMinutes(minutes));
        int before = server.bodies().size();
        outbox.call("run", List.of(flags));
        return String.join(" ", server.bodies().subList(before, server.bodies().size()));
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
    void aNewOperationDoesNotWaitForTheBackoffOfOneThatIsPassed() {
        server.answer(request -> Server.status(request.text().equals("bad") ? 500 : 200));
        outbox.enqueue(url, "-d", "bad");
        IntStream.range(0, 12).forEach(round -> runAfter(61));

        outbox.enqueue(url, "-d", "first");
        assertThat(runAfter(0)).contains("first");
        outbox.enqueue(url, "-d", "second");
        assertThat(runAfter(0)).contains("second");
    }

    @Test
    void aGoodLaneBehindManyThatAreRefusedIsFoundAndTheOthersPark() {
        server.answer(request -> Server.status(request.text().contains("79") ? 200 : 403));
        List<String> lines = Driver.numbers(80).stream()
                .map(number -> "{\"g\":" + number + "}")
                .toList();
        outbox.enqueueLines(lines, url, "--json", "@-", "--group-field", "g");

        assertThat(runAfter(0).split(" ", -1)).hasSizeLessThanOrEqualTo(10);
        IntStream.range(0, 5).forEach(run -> runAfter(6));

        assertThat(List.of(outbox.count("delivered"), outbox.count("parked"))).containsExactly(1L, 79L);
    }
}
