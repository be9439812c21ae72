package outbox.late;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.LocalClient;
import outbox.support.Scenario;
import outbox.support.Server;

class LateDataTest extends Scenario {
    private static final String IN_MILLIS = "/write?db=site&precision=ms";
    private static final String IN_NANOS = "/write?db=site";

    private long enqueuedAt(long id) {
        return Instant.parse(field(id, "enqueued_at")).toEpochMilli();
    }

    private void setClockTo(String time) {
        outbox.clock.jump(Duration.between(outbox.clock.now(), Instant.parse(time)));
    }

    private List<String> ages() {
        return server.writes().stream()
                .map(request -> request.header(Age.HEADER))
                .toList();
    }

    private static void assertIsAbout(String age, Duration waited) {
        assertThat(Duration.ofSeconds(Long.parseLong(age))).isBetween(waited.minusSeconds(1), waited.plusMinutes(10));
    }

    @Test
    void everyWayInDatesALineWithTheTimeOfItsEnqueue() throws IOException {
        kind();
        List<String> request = List.of("--kind", "api", IN_MILLIS);
        outbox.enqueue(request, "-d", "m v=1");
        outbox.enqueueLines(List.of("m v=2"), request);
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("send", request, "-d", "m v=3").ok();
        outbox.call("curl", request, "-d", "m v=4").ok();
        closing(outbox.startRunner("--watch", "--listen"));
        LocalClient.post(outbox.store, "/api" + IN_MILLIS, "m v=5");
        Driver.until(() -> outbox.state(5).equals("delivered"));
        assertThat(server.bodies())
                .isEqualTo(LongStream.rangeClosed(1, 5)
                        .mapToObj(id -> "m v=" + id + " " + enqueuedAt(id))
                        .toList());
    }

    @Test
    void eachMemberOfABatchKeepsItsOwnTimeAndTheBatchHasTheAgeOfTheOldest() {
        kind("batch = { format = \"lines\" }");
        for (String line : List.of("m v=1", "m v=2 5", "m v=3")) {
            outbox.enqueue("--kind", "api", IN_MILLIS, "-d", line);
            outbox.clock.advance(Duration.ofHours(1));
        }
        outbox.call("run").ok();
        assertThat(server.bodies())
                .containsExactly("m v=1 " + enqueuedAt(1) + "\nm v=2 5\nm v=3 " + enqueuedAt(3) + "\n");
        assertIsAbout(ages().get(0), Duration.ofHours(3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ns", "u"})
    void readingsThatShareACommitGetRisingTimes(String precision) {
        kind("batch = { format = \"lines\", size = 2000 }");
        outbox.enqueueLines(Collections.nCopies(1200, "m v=1"), "--kind", "api", IN_NANOS + "&precision=" + precision);
        outbox.call("run").ok();
        assertThat(String.join("", server.bodies()).lines())
                .hasSize(1200)
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aRunTellsOnceThatFollowedReadingsGotTheSameTime() throws IOException {
        Path log = file("sensor.log", "m v=1\nm v=2\nm v=3\n");
        outbox.configure("[kinds.api]\nurl = '%s/write?db=site&precision=s'\nfollow = '%s'".formatted(url, log));
        assertThat(outbox.call("config").ok().err()).contains("the kind api has a coarse precision", Dating.CURE);
        assertThat(outbox.call("run", "--quiet").ok().err()).contains("api: readings", "the same time", Dating.CURE);

        Files.writeString(log, "m v=4\nm v=5\n", StandardOpenOption.APPEND);
        assertThat(outbox.call("run", "--quiet").ok().err()).isEmpty();
        assertThat(outbox.call("log").out()).contains("same-time  api  3  ");
    }

    @ParameterizedTest
    @CsvSource({"ms, m v=2, true", "ms, m w=2, false", "ms, m v=2 5, false", "u, m v=2, false"})
    void linesOfOneCommitAreLoggedOnlyIfOneWillOverwriteAnother(String precision, String second, boolean logged) {
        outbox.feed("m v=1\n" + second + "\n", "enqueue", "--lines", url + IN_NANOS + "&precision=" + precision)
                .ok();
        assertThat(outbox.call("log").out().contains("same-time")).isEqualTo(logged);
    }

    @Test
    void aRepeatWithinOneBodyIsLoggedInAnyPrecision() {
        outbox.enqueue(url + IN_NANOS, "--data-binary", "m v=1\nm v=2");
        assertThat(outbox.call("log").out())
                .contains("same-time", "Have the logger")
                .doesNotContain("precision");
    }

    @Test
    void theLinesOfALargeRequestShareOneTime() throws IOException {
        Path readings = file("readings", "m v=1\n".repeat(20_000));
        outbox.enqueue(url + IN_MILLIS, "--data-binary", "@" + readings);
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly(("m v=1 " + enqueuedAt(1) + "\n").repeat(20_000));
    }

    @Test
    void theSameBodyUnderAGivenKeyIsARepeatHoweverMuchLater() {
        outbox.enqueue(url + IN_NANOS, "--key", "k", "-d", "m v=1");
        outbox.clock.advance(Duration.ofHours(1));
        assertThat(outbox.enqueue(url + IN_NANOS, "--key", "k", "-d", "m v=1")).isEqualTo(1);
        assertThat(outbox.count("pending")).isEqualTo(1);
    }

    @Test
    void aRetryAnAmendedHeaderAnImportAndAReplaySendTheSameBytes() throws IOException {
        server.inTurn(Server.status(400), Server.OK);
        kind("keep_delivered = \"1d\"");
        outbox.enqueue("--kind", "api", IN_NANOS, "-d", "m v=1");
        String export = outbox.call("export").ok().out();
        outbox.call("run").expect(1);
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("amend", 1, "-H", "X-Mended: yes").ok();
        outbox.call("run").ok();
        outbox.call("retry", 1, "--state", "delivered").ok();
        outbox.call("run").ok();

        InProcess other = new InProcess(Files.createDirectory(directory.resolve("other")));
        other.configure("[kinds.api]\nurl = \"" + url + "\"");
        other.call("discard", other.enqueue(url), "--state", "pending").ok();
        other.feed(export, "import", "-").ok();
        other.call("run").ok();
        assertThat(server.bodies()).hasSize(4).containsOnly("m v=1 " + enqueuedAt(1) + "000001");
    }

    @Test
    void aMendedBodyGetsTheTimeOfTheEnqueue() {
        server.inTurn(Server.status(400), Server.OK);
        outbox.enqueue(url + IN_MILLIS, "-d", "m v=");
        outbox.call("run").expect(1);
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("amend", 1, "-d", "m v=1").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("m v=", "m v=1 " + enqueuedAt(1));
    }

    @Test
    void otherServersAndOtherMethodsGetTheBodyAsItWasGiven() {
        outbox.enqueue(url + "/write", "-d", "m v=1");
        outbox.enqueue(url + IN_NANOS, "-X", "PUT", "-d", "m v=1");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("m v=1", "m v=1");
    }

    @Test
    void anUnsetClockGivesNeitherATimestampNorAnAge() {
        setClockTo("1970-01-01T00:05:00Z");
        outbox.enqueue(url + IN_NANOS, "-d", "m v=1");
        setClockTo("2030-01-01T00:00:00Z");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("m v=1");
        assertThat(ages()).containsOnlyNulls();
    }

    @ParameterizedTest
    @CsvSource({"-3600,", "0,", "59,", "60, PT1M", "86400, PT24H"})
    void aRequestIsLateFromOneMinuteOnAndNotIfTheClockWentBack(long seconds, Duration expected) {
        Instant enqueued = Instant.parse("2030-01-01T00:00:00Z");
        assertThat(Age.ifLate(enqueued, enqueued.plusSeconds(seconds))).isEqualTo(expected);
    }

    @Test
    void eachAttemptHasItsOwnAgeWhichFollowsARedirectAndIsNotSigned() {
        server.inTurn(Server.status(503), Server.reply(307, "", "Location: /moved"), Server.OK);
        outbox.enqueue(url, "-d", "x", "-L", "--aws-sigv4", "aws:amz:eu-west-1:sqs", "-u", "id:secret");
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run", "--now").ok();
        assertIsAbout(ages().get(0), Duration.ofHours(1));
        assertIsAbout(ages().get(2), Duration.ofHours(2));
        assertThat(server.writes().get(2).header("Authorization"))
                .contains("SignedHeaders")
                .doesNotContain("outbox-age");
    }

    @Test
    void theUsersOwnAgeStaysAndAnEmptyOneInTheConfigSendsNone() {
        kind("headers = { Outbox-Age = \"\" }");
        outbox.enqueue(url + "/own", "-d", "x", "-H", "outbox-age: 7");
        outbox.enqueue("--kind", "api", "/off", "-d", "x");
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run").ok();
        assertThat(server.writes())
                .extracting(request -> request.target() + " " + request.header(Age.HEADER))
                .containsExactlyInAnyOrder("/own 7", "/off null");
    }

    @Test
    void aCommandGetsTheAgeInItsEnvironment() throws IOException {
        outbox.configure("[kinds.tool]\nexec = [\"sh\", \"-c\", \"echo $OUTBOX_AGE > age\"]");
        outbox.enqueue("--kind", "tool", "-d", "x");
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run").ok();
        assertIsAbout(Files.readString(outbox.store.resolve("age")).strip(), Duration.ofHours(1));
    }
}
