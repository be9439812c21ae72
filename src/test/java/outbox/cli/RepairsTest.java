package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.admin.Exporter;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Filter;
import outbox.store.Store;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.Stores;
import outbox.util.Clock;

class RepairsTest extends Scenario {
    private void park(int status, Object... flags) {
        server.answer(request -> Server.status(status));
        outbox.enqueue(url, "-d", "old", List.of(flags));
        outbox.call("run", "--max-attempts", 1).expect(1);
        server.answer(request -> Server.OK);
    }

    private List<Long> parked(Object... filters) {
        return outbox.call("list-failed", "--ids", List.of(filters)).ok().ids();
    }

    @Test
    void filtersChooseAlikeForListingsAndChanges() {
        park(400, "--kind", "a", "--group", "g");
        outbox.clock.advance(Duration.ofHours(2));
        park(500, "--kind", "a");
        park(404, "--kind", "b");
        outbox.enqueue(url, "--kind", "a");
        assertThat(List.of(
                        parked("--kind", "a"),
                        parked("--group", "g"),
                        parked("--reason", "exhausted"),
                        parked("--status", 404),
                        parked("--older-than", "1h"),
                        parked("--newer-than", "1h")))
                .containsExactly(List.of(1L, 2L), List.of(1L), List.of(2L), List.of(3L), List.of(1L), List.of(2L, 3L));
        assertThat(outbox.call("list-failed", "--kind", "a").err()).contains("`outbox retry --kind a --like 1`");
        assertThat(outbox.call("discard", "--kind", "a", "--dry-run").ok().out())
                .contains("#1 ", "#2 ", "2 operations would be discarded");
        outbox.call("discard", "--kind", "a").ok();
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(3L, 4L);
        outbox.call("discard", "--all", "--state", "pending").ok();
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(3L);
    }

    @Test
    void oneBadIdChangesNothing() {
        park(400);
        outbox.enqueue(url);
        outbox.call("retry", 1, 99).expect(66);
        outbox.call("retry", 1, 2).expect(65);
        outbox.feed("1\nx", "discard", "-").expect(65);
        outbox.call("discard").expect(64);
        outbox.feed("", "discard", "-").ok();
        assertThat(parked()).containsExactly(1L);
        outbox.feed("\ufeff1\r\n\r\n#1\r\n", "retry", "-").ok();
        assertThat(parked()).isEmpty();
    }

    @Test
    void aKeyThatMayHaveBeenAppliedChangesOnlyByForce() {
        park(500);
        String key = field(1, "key");
        assertThat(outbox.call("list-failed").out()).contains("may have been applied");
        outbox.call("retry", 1, "--new-key").expect(65);
        outbox.call("amend", 1, "-d", "new").expect(65);
        outbox.call("retry", 1, "--new-key", "--force").ok();
        assertThat(field(1, "key")).isNotEqualTo(key);
        assertThat(field(1, "may_have_been_applied")).isEqualTo("false");
    }

    @Test
    void aBulkRetryLeavesSupersededWritesParkedAndTakesTheRest() {
        park(403, "-X", "PUT");
        park(403, "-X", "PUT", "--group", "other");
        outbox.call("send", url, "-X", "DELETE").ok();
        assertThat(outbox.call("retry", "--all").expect(65).err()).contains("#1 is superseded", "--force");
        outbox.call("amend", 1, "-H", "A: b").expect(65);
        assertThat(parked()).containsExactly(1L);
    }

    @Test
    void onlyANewBodyChangesTheKey() {
        park(400, "-H", "X-Old: 1");
        park(400);
        List<String> keys = List.of(field(1, "key"), field(2, "key"));
        outbox.call("amend", 1, "--url", url + "/moved", "-H", "X-Old:", "-H", "X-New: 2", "-d", "old")
                .ok();
        outbox.call("amend", 2, "--json", "{").expect(65);
        outbox.call("amend", 2, "--json", "\"" + "x".repeat(20_000) + "\"").ok();
        outbox.call("amend", 2, "-d", "pending now").expect(65);
        outbox.call("run").ok();
        Server.Seen first = server.requests().get(2);
        Server.Seen second = server.requests().get(3);
        assertThat(List.of(first.target(), first.key())).containsExactly("/moved", keys.get(0));
        assertThat(first.headers()).containsEntry("x-new", "2").doesNotContainKey("x-old");
        assertThat(second.key()).isNotEqualTo(keys.get(1));
        assertThat(second.text()).hasSize(20_002);
        assertThat(second.header("Content-Type")).isEqualTo("application/json");
    }

    @Test
    void aBacklogMovesToANewOriginButOtherServersRequestsDoNot() {
        Server moved = closing(new Server().start());
        park(401, "--kind", "a");
        outbox.enqueueLines(Driver.numbers(250), url + "/p?q", "--kind", "a");
        outbox.enqueue(closing(new Server()).url(), "--kind", "b");
        outbox.call("amend", "--all", "--origin", moved.url()).expect(65);
        outbox.call("amend", "--kind", "a", "--origin", moved.url(), "-H", "Authorization: Bearer new")
                .ok();
        outbox.call("run", "--kind", "a").ok();
        assertThat(moved.requests())
                .hasSize(251)
                .allMatch(request -> request.header("Authorization").equals("Bearer new"));
        assertThat(moved.requests().get(250).target()).isEqualTo("/p?q");
    }

    @Test
    void aPauseHoldsOneKindOrAllAndNothingOverridesIt() {
        outbox.call("pause", "--kind", "a", "--intake").ok();
        outbox.call("pause", "--kind", "a").ok();
        outbox.call("enqueue", url, "--kind", "a").expect(77);
        outbox.call("send", url, "--kind", "b", "-d", "goes").ok();
        outbox.call("pause").ok();
        outbox.call("send", url, "--kind", "b", "-d", "waits", "--require-delivery")
                .expect(75);
        outbox.call("run", "--now", "--drain").expect(75);
        outbox.call("resume", "--kind", "b").expect(65);
        assertThat(server.bodies()).containsExactly("goes");
        outbox.call("resume").ok();
        outbox.enqueue(url, "--kind", "a");
        outbox.call("run").ok();
    }

    @Test
    void anExportCarriesStateMarksBatchesAndBytes() {
        park(500, "-H", "Authorization: Bearer hush", "--key", "given");
        server.answer(request -> Server.DROP);
        kind("batch = {}", "stamp = { at = \"time\" }");
        outbox.enqueueLines(List.of("{\"k\":1}", "{\"k\":2}"), "--kind", "api", "--json", "@-", "--key-field", "k");
        outbox.call("run").expect(75);
        byte[] binary = new byte[700_000];
        new Random(1).nextBytes(binary);
        outbox.feed(new ByteArrayInputStream(binary), "enqueue", url, "--kind", "blob", "-d", "@-")
                .ok();
        String export = outbox.call("export").ok().out();
        assertThat(outbox.feed(export, "import", "-").ok().out()).isEqualTo("0 operations imported, 4 already known\n");

        assertThat(outbox.feed(export.replace("\"api\"", "\"renamed\""), "import", "-")
                        .expect(65)
                        .err())
                .contains("line 2", "same batch");

        outbox = new InProcess(directory.resolve("other"));
        kind();
        outbox.feed("\ufeff" + export.replace("\n", "\r\n\r\n"), "import", "-").ok();
        assertThat(outbox.call("export").out().lines().limit(3))
                .isEqualTo(export.lines().limit(3).toList());
        assertThat(outbox.enqueue("--kind", "api", "--key", 1, "--json", "{\"k\":1}"))
                .isEqualTo(2);
        server.answer(request -> Server.OK);
        outbox.call("run", "--parallel", 1).ok();
        assertThat(server.keys().get(2)).isEqualTo(server.keys().get(1));
        assertThat(server.bodies().get(2)).isEqualTo(server.bodies().get(1));
        assertThat(server.requests().get(3).body().bytes()).isEqualTo(binary);
    }

    @Test
    void anImportStopsAtABadLineAndAListingIsNoExport() {
        outbox.enqueueLines(Driver.numbers(3), url);
        String export = outbox.call("export").out();
        String listing = outbox.call("list", "--json").out();
        outbox = new InProcess(directory.resolve("other"));
        assertThat(outbox.feed(listing, "import", "-").expect(65).err())
                .contains("line 1", "not an operation from `outbox export`");
        assertThat(outbox.feed(export.substring(0, export.length() - 20), "import", "-")
                        .expect(65)
                        .all())
                .contains("2 operations imported", "line 3");
        assertThat(outbox.feed(export, "import", "-").ok().out()).startsWith("1 operation imported");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"headers\":\"A: b\"",
                "\"body\":{\"a\":1}",
                "\"attempts\":1.5",
                "\"superseded\":\"yes\"",
                "\"headers\":[[]]"
            })
    void aFieldOfTheWrongTypeIsNamedAndTheLinesBeforeItAreStored(String field) {
        String line = "{\"key\":\"%s\",\"kind\":\"a\",\"method\":\"GET\",\"url\":\"" + url + "\",%s}\n";

        Result result = outbox.feed(line.formatted("a", "\"headers\":[]") + line.formatted("b", field), "import", "-");

        assertThat(result.expect(65).all()).contains("1 operation imported", "line 2: " + field.split("\"", -1)[1]);
    }

    @Test
    void anExportThatIsHeldUpKeepsTheBodiesThatLeaveMeanwhile() {
        List<String> bodies = List.of("a".repeat(50_000), "b".repeat(50_000));
        outbox.enqueueLines(bodies, url);
        ByteArrayOutputStream slow = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (size() == 0) {
                    outbox.call("run").ok();
                }
                super.write(bytes, offset, length);
            }
        };

        try (Store store = Stores.open(outbox.store, Clock.SYSTEM)) {
            new Exporter(store, () -> StoreConfig.DEFAULT, slow).write(Filter.of(Filter.UNFINISHED), () -> true);
        }

        assertThat(new Result(0, Body.of(slow.toByteArray()), "").rows())
                .extracting(row -> row.get("state").asText() + row.get("body").asText())
                .containsExactly("pending" + bodies.get(0), "pending" + bodies.get(1));
    }

    @Test
    void anImportThatLooksLikeUtf32IsBadDataAndNoFaultOfTheDisk() {
        assertThat(outbox.feed("\0\0\0{key!", "import", "-").expect(65).err()).contains("line 1", "NULs");
        outbox.feed("\0\0{\0", "import", "-").expect(65);
    }
}
