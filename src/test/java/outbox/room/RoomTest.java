package outbox.room;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

class RoomTest extends Scenario {
    private static final int MIB = 1 << 20;
    private static final Server.Reply LONG_REJECTION = Server.reply(422, "no such till. ".repeat(300));

    private void configure(String maxSize, String ofKind) {
        outbox.configure("max_size = \"%s\"\n[kinds.k]\nurl = \"%s\"\n%s\n".formatted(maxSize, url, ofKind));
    }

    private List<Long> fill(String line) {
        return outbox.feed((line + "\n").repeat(10_000), "enqueue", "--kind", "k", "--lines")
                .expect(74)
                .ids();
    }

    private void fillTheCapWithThreeUnansweredBatches() {
        configure("1MiB", "max_pending = 6\noverflow = \"drop-oldest\"\nbatch = { size = 2 }");
        server.answer(request -> Server.status(502));
        outbox.enqueueLines(Driver.numbers(6), "--kind", "k");
        outbox.call("run").expect(75);
        outbox.clock.advance(Duration.ofHours(1));
        outbox.call("run").expect(75);
    }

    private List<Long> ids(String command) {
        return outbox.call(command, "--ids").ok().ids();
    }

    @Test
    void aFullStoreRecordsEveryRejectionWithoutOutgrowingItsSize() {
        configure("1MiB", "");
        List<Long> stored = fill("x".repeat(400));
        server.answer(request -> LONG_REJECTION);

        outbox.call("run").expect(1);

        assertThat(ids("list-failed")).isEqualTo(stored);
        assertThat(outbox.show(1).get("last_error").asText()).startsWith("422 no such till");
        assertThat(outbox.count("store_bytes")).isLessThan(MIB + MIB / 10);
    }

    @Test
    void repliesGiveWayToNewWork() {
        configure("1MiB", "");
        server.answer(request -> LONG_REJECTION);
        outbox.enqueueLines(Driver.numbers(150), "--kind", "k");
        outbox.call("run").expect(1);

        outbox.feed("x".repeat(700_000), "enqueue", url, "-d", "@-").ok();

        assertThat(ids("list-failed")).hasSize(150);
    }

    @Test
    void theLastTenthIsForKindsThatHoldLittle() {
        configure("1MiB", "");
        fill("x".repeat(400));

        assertThat(outbox.call("enqueue", "--kind", "k", "-d", "x".repeat(9000))
                        .expect(74)
                        .err())
                .contains("last tenth");
        assertThat(outbox.enqueueLines(Driver.numbers(100), url)).hasSize(100);
    }

    @Test
    void dropOldestAlsoMakesRoomInAFullStore() {
        configure("1MiB", "overflow = \"drop-oldest\"");

        outbox.feed(("x".repeat(400) + "\n").repeat(5000), "enqueue", "--kind", "k", "--lines")
                .ok();

        List<Long> left = ids("list");
        assertThat(left).hasSizeBetween(1000, 2000).endsWith(5000L);
        assertThat(left.get(0)).isEqualTo(5001L - left.size());
        assertThat(outbox.count("store_bytes")).isLessThan(MIB + MIB / 10);
    }

    @Test
    void dropOldestTakesParkedOnesForTheirRoom() {
        configure("1MiB", "max_size = \"100B\"\noverflow = \"drop-oldest\"");
        server.answer(request -> LONG_REJECTION);
        outbox.enqueueLines(List.of("a".repeat(50), "b".repeat(50)), "--kind", "k");
        outbox.call("run").expect(1);

        outbox.enqueue("--kind", "k", "-d", "c".repeat(50));

        assertThat(ids("list-failed")).containsExactly(2L);
    }

    @ParameterizedTest
    @CsvSource({"503, '[1,2,3]'", "504, '[0,1,2] [3]'"})
    void dropOldestBreaksUpABatchUnlessItMayHaveBeenApplied(int status, String sent) {
        configure("1MiB", "max_pending = 3\noverflow = \"drop-oldest\"\nbatch = { size = 3 }");
        server.inTurn(Server.status(status), Server.OK);
        outbox.enqueueLines(Driver.numbers(3), "--kind", "k");
        outbox.call("run", "--limit", 3).expect(75);

        outbox.enqueueLines(List.of("3"), "--kind", "k");

        outbox.call("run", "--now").ok();
        assertThat(String.join(" ", server.bodies())).isEqualTo("[0,1,2] " + sent);
    }

    @Test
    void noticesNeitherFillACapNorKeepWorkOut() {
        Server office = closing(new Server());
        configure(
                "1MiB",
                "batch = { size = 500 }\nnotify = { delivered = \"n\" }\n[kinds.n]\nurl = \"" + office.url()
                        + "\"\nmax_pending = 1000");
        outbox.enqueueLines(Driver.numbers(1200), "--kind", "k");
        outbox.call("run", "--kind", "k").ok();

        outbox.enqueue("--kind", "n", "-d", "a user's own");
        outbox.feed("x".repeat(800_000), "enqueue", url, "-d", "@-").ok();

        office.start();
        outbox.call("run", "--kind", "n").ok();
        assertThat(office.bodies()).hasSizeLessThan(1000).endsWith("a user's own");
    }

    @Test
    void makingRoomSparesTheReplyThatTheNewOperationBinds() {
        configure("1MiB", "batch = { size = 2000 }");
        server.answer(request -> Server.reply(200, "{\"id\":41}"));
        outbox.call("send", url + "/forms", "--json", "{}").ok();
        outbox.enqueueLines(Driver.numbers(1200), "--kind", "k");
        outbox.call("run").ok();

        outbox.feed("x".repeat(880_000), "enqueue", url + "/forms/{{id}}", "-T", "-", "--bind", "id=1:/id")
                .ok();

        outbox.call("show", 2).expect(66);
        outbox.call("run").ok();
        assertThat(server.requests()).last().extracting(Server.Seen::target).isEqualTo("/forms/41");
    }

    @Test
    @Tag("slow")
    void aFullStoreGivesABoundValueToEachFollowerInItsTurn() {
        configure("1MiB", "");
        String token = "t".repeat(3000);
        List<Long> sizes = new CopyOnWriteArrayList<>();
        server.answer(request -> {
            sizes.add(outbox.store.resolve("outbox.db").toFile().length());
            return Server.reply(200, request.target().equals("/login") ? "{\"token\":\"" + token + "\"}" : "");
        });
        outbox.enqueue(url + "/login", "-d", "x");
        outbox.enqueueLines(Driver.numbers(1200), "--kind", "k", "-H", "X-Token: {{t}}", "--bind", "t=1:/token");

        outbox.call("run").ok();

        assertThat(server.requests().subList(1, 1201))
                .allMatch(request -> request.header("X-Token").equals(token));
        assertThat(server.bodies().subList(1, 1201)).isEqualTo(Driver.numbers(1200));
        assertThat(Collections.max(sizes)).isLessThan(MIB + MIB / 4);
    }

    @Test
    void halvingEveryBatchDownToOneStaysWithinTheSize() {
        configure("512KiB", "batch = { size = 20 }");
        List<Long> stored = fill("1");
        server.answer(request -> Server.status(422));

        outbox.call("run").expect(1);

        assertThat(ids("list-failed")).isEqualTo(stored);
        assertThat(outbox.count("store_bytes")).isLessThan(MIB / 2 + MIB / 20);
    }

    @Test
    void followersThatParkWithTheirValuesStopTheirKindAndNotTheStore() {
        configure("1MiB", "");
        String token = "{\"token\":\"" + "t".repeat(1000) + "\"}";
        server.answer(request -> request.target().equals("/login") ? Server.reply(200, token) : Server.status(422));
        outbox.enqueue(url + "/login", "-d", "x");
        outbox.enqueueLines(Driver.numbers(1500), "--kind", "k", "-H", "X-Token: {{t}}", "--bind", "t=1:/token");

        assertThat(outbox.call("run").expect(1).err()).contains("no room for its values");
        assertThat(outbox.count("store_bytes")).isLessThan(MIB + MIB / 4);

        server.answer(request -> Server.OK);
        outbox.call("discard", "--all").ok();
        outbox.call("run").ok();
    }

    @Test
    void theFollowersOfABatchShareOneCopyOfItsReply() {
        configure("1MiB", "batch = { size = 300 }");
        server.answer(request -> Server.reply(200, "{\"id\":41,\"pad\":\"" + "p".repeat(3900) + "\"}"));
        for (long parent : outbox.enqueueLines(Driver.numbers(300), "--kind", "k")) {
            outbox.enqueue(url + "/{{id}}", "-d", "follower", "--bind", "id=" + parent + ":/id");
        }

        outbox.call("run", "--kind", "k").ok();

        assertThat(outbox.count("store_bytes")).isLessThan(MIB / 2);
        outbox.call("run").ok();
        assertThat(server.requests())
                .filteredOn(request -> request.target().equals("/41"))
                .hasSize(300);
    }

    @Test
    void anAmendmentNeedsRoomForWhatItAdds() {
        configure("1MiB", "");
        outbox.enqueueLines(Driver.numbers(1000), "--kind", "k");

        assertThat(outbox.call("amend", "--all", "-H", "X-Token: " + "t".repeat(2000))
                        .expect(74)
                        .err())
                .contains("max_size");

        assertThat(outbox.count("store_bytes")).isLessThan(MIB + MIB / 10);
    }

    @Test
    void dropOldestTakesABatchThatMayHaveBeenAppliedWholeUnlessItIsTheOldest() {
        fillTheCapWithThreeUnansweredBatches();

        outbox.enqueueLines(List.of("6", "7", "8"), "--kind", "k");

        assertThat(ids("list")).containsExactly(1L, 2L, 7L, 8L, 9L);
        assertThat(outbox.count("dropped")).isEqualTo(4);
    }

    @Test
    void nothingGivesWayToABodyThatCannotFit() {
        configure("1MiB", "");
        outbox.call("send", url, "-d", "receipt").ok();
        outbox.feed("x".repeat(600_000), "enqueue", "--kind", "k", "-d", "@-").ok();

        outbox.feed("x".repeat(600_000), "enqueue", url, "-d", "@-").expect(74);

        assertThat(outbox.state(1)).isEqualTo("delivered");
    }

    @Test
    void aValueWaitsForRoomWhateverWakesItsFollowerAndHoweverFewShareIt() {
        configure("512KiB", "");
        String token = "t".repeat(3000);
        Server office = closing(new Server());
        server.answer(request -> Server.reply(200, "{\"token\":\"" + token + "\"}"));
        long gate = outbox.enqueue("--kind", "k", "-d", "gate");
        for (int i = 0; i < 30; i++) {
            long parent = outbox.enqueue(url + "/login", "-d", i);
            outbox.enqueueLines(
                    Driver.numbers(10),
                    office.url(),
                    "-H",
                    "X-Token: {{t}}",
                    "--bind",
                    "t=" + parent + ":/token",
                    "--after",
                    gate);
        }
        outbox.call("run", "--kind", url.substring("http://".length())).ok();
        outbox.call("run").expect(75);

        assertThat(outbox.count("store_bytes")).isLessThan(MIB * 3 / 4);
        office.start();
        outbox.call("run", "--now").ok();
        assertThat(office.requests())
                .hasSize(300)
                .allMatch(request -> request.header("X-Token").equals(token));
    }

    @Test
    void dropOldestSparesTheBatchOfTheNewOperationsParent() {
        fillTheCapWithThreeUnansweredBatches();

        outbox.enqueueLines(List.of("6"), "--kind", "k", "--after", 4);

        assertThat(ids("list")).containsExactly(1L, 2L, 3L, 4L, 7L);
    }

    @Test
    void aFollowerThatWaitsForAnotherParentIsNotGivenItsValueEarly() {
        configure("512KiB", "");
        Server gate = closing(new Server());
        server.answer(request -> Server.reply(200, "{\"token\":\"" + "t".repeat(8000) + "\"}"));
        outbox.enqueue(url + "/login", "-d", "x");
        outbox.enqueue(gate.url(), "-d", "x");
        for (String group : Driver.numbers(150)) {
            outbox.enqueue(
                    "--kind", "k", "--group", group, "-H", "X-Token: {{t}}", "--bind", "t=1:/token", "--after", 2);
        }

        outbox.call("run").expect(75);

        assertThat(outbox.count("store_bytes")).isLessThan(MIB * 3 / 4);
        gate.start();
        assertThat(outbox.call("run", "--now").ok().out()).startsWith("151 delivered");
    }
}
