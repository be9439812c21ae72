package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class MendingTest extends Scenario {
    /** The server rejects each with a 422 that quotes its body. */
    private void park(String... bodies) {
        server.answer(request -> Server.reply(422, "no " + request.text()));
        for (String body : bodies) {
            outbox.enqueue(url, "-d", body);
        }
        outbox.call("run").expect(1);
        server.answer(request -> Server.OK);
    }

    private List<Long> listed(Object... filters) {
        return outbox.call("list", "--ids", List.of(filters)).ok().ids();
    }

    private String body(long id) {
        return outbox.call("show", id, "--body").ok().out();
    }

    @Test
    void likeSelectsTheGroupThatStatusShows() {
        park("kilo 1", "shut 2", "kilo 3");
        outbox.enqueue(url, "-d", "kilo 4");

        assertThat(outbox.call("status").out()).contains("--like 1", "--like 2");
        assertThat(listed("--like", 3)).containsExactly(1L, 3L);
        assertThat(outbox.call("retry", "--like", 4).expect(65).err()).contains("#4 is pending");
        outbox.call("retry", "--like", 9).expect(66);
        outbox.call("discard", "--like", 1).ok();
        assertThat(listed()).containsExactly(2L, 4L);
    }

    @Test
    void likeHoldsOnLaterPagesOnceItsExampleIsGone() {
        outbox.feed("{x\n".repeat(230), "enqueue", url, "--lines", "--json", "@-")
                .expect(65);

        outbox.call("discard", "--like", 1).ok();

        assertThat(listed()).isEmpty();
    }

    @Test
    void matchTakesPlainTextInTheErrorOrTheWholeUrl() {
        park("a_b", "axb", "5%");
        outbox.configure(
                "[kinds.api]\nurl = \"https://api.test/v1/?token=s3cret\"\n[kinds.shop]\nurl = \"https://shop.test/\"");
        outbox.call("enqueue", "--kind", "api", "-d", "x").ok();
        outbox.call("enqueue", "--kind", "shop", "/sales", "-d", "x").ok();

        assertThat(listed("--match", "a_b")).containsExactly(1L);
        assertThat(listed("--match", "%")).containsExactly(3L);
        assertThat(listed("--match", "shop.test/sales")).containsExactly(5L);
        assertThat(outbox.call("list").out())
                .contains("POST https://api.test/v1/?token=***", "https://shop.test/sales");
        outbox.call("discard", "--match", "").expect(64);
    }

    @Test
    void execKeepsIdAndPlaceAndRenewsOnlyTheKeysOfChangedBodies() throws IOException {
        park("kilo 1", "shut 2");
        outbox.enqueue(url, "-d", "kilo 3");
        outbox.enqueue(url);
        List<String> keys = List.of(field(1, "key"), field(2, "key"), field(3, "key"));
        file("script.sed", "s/kilo/kg/");

        assertThat(outbox.call("amend", "--all", "--exec", "sed -f script.sed", "--dry-run")
                        .ok()
                        .out())
                .contains("  kilo 1", "  kg 1", "3 operations would be amended");
        assertThat(body(1)).isEqualTo("kilo 1");
        outbox.call("amend", "--all", "--exec", "sed -f script.sed").ok();
        outbox.call("run").ok();

        assertThat(server.bodies()).containsSubsequence("kg 1", "shut 2", "kg 3");
        assertThat(List.of(field(1, "key"), field(2, "key"), field(3, "key")))
                .contains(keys.get(1))
                .doesNotContain(keys.get(0), keys.get(2));
    }

    @Test
    void oneBadResultChangesNothing() {
        outbox.enqueue(url, "--json", "[1]");
        outbox.enqueue(url, "--json", "[2]");
        String first = "[ $OUTBOX_ID = 1 ] && echo '[]' || ";

        assertThat(outbox.call("amend", "--all", "--exec", first + "{ echo oops >&2; exit 3; }")
                        .expect(65)
                        .err())
                .contains("#2", "exit 3", "oops");
        assertThat(outbox.call("amend", "--all", "--exec", first + "true")
                        .expect(65)
                        .err())
                .contains("#2", "printed nothing");
        assertThat(outbox.call("amend", "--all", "--exec", first + "echo {")
                        .expect(65)
                        .err())
                .contains("#2", "JSON");
        outbox.configure("max_size = \"2MB\"");
        assertThat(outbox.call("amend", "--all", "--exec", first + "yes")
                        .expect(65)
                        .err())
                .contains("#2", "max_size");
        assertThat(body(1)).isEqualTo("[1]");
    }

    @Test
    void anOperationThatChangesWhileTheCommandRunsIsLeftAlone() throws IOException {
        park("a", "b");
        String waits = "touch began; until [ -e go ]; do sleep 0.01; done; echo piped";
        InProcess.Running amend =
                closing(outbox.start(InputStream.nullInputStream(), "amend", "--all", "--exec", waits));
        Driver.until(() -> Files.exists(directory.resolve("began")));

        outbox.call("amend", 1, "-d", "by hand").ok();
        file("go", "");

        assertThat(amend.result().expect(65).err()).contains("#1 was changed");
        assertThat(List.of(body(1), body(2))).containsExactly("by hand", "piped\n");
    }

    @Test
    void aSignalBeforeTheChangesBeginChangesNothing() {
        park("a", "b");
        String hangs = "echo piped; [ $OUTBOX_ID = 1 ] || { touch began; sleep 600; }";
        InProcess.Running amend =
                closing(outbox.start(InputStream.nullInputStream(), "amend", "--all", "--exec", hangs));
        Driver.until(() -> Files.exists(directory.resolve("began")));

        assertThat(amend.stop().expect(65).err()).contains("Nothing was changed");
        assertThat(body(1)).isEqualTo("a");
    }

    @Test
    void aBodyThatMayHaveBeenAppliedChangesOnlyByForce() {
        server.answer(request -> Server.DROP);
        outbox.enqueue(url, "-d", "a");
        outbox.call("run").expect(75);

        assertThat(outbox.call("amend", "--all", "--exec", "tr a b").expect(65).err())
                .contains("may have been applied");
        assertThat(body(1)).isEqualTo("a");
        outbox.call("amend", 1, "--exec", "tr a b", "--force").ok();
        assertThat(body(1)).isEqualTo("b");
    }

    @Test
    void everyMemberOfAStoredBatchIsPiped() {
        kind("batch = { size = 3, split = false }");
        outbox.feed("[1]\n[2]\n[3]\n", "enqueue", "--kind", "api", "--lines").ok();
        server.inTurn(Server.status(422), Server.OK);
        outbox.call("run").expect(1);

        assertThat(outbox.call("amend", "--like", 2, "--exec", "tr 13 79").ok().out())
                .contains("3 operations amended");
        outbox.call("run").ok();

        assertThat(server.bodies()).containsExactly("[[1],[2],[3]]", "[[7],[2],[9]]");
        assertThat(server.keys()).doesNotHaveDuplicates();
    }

    @Test
    void aReadingThatGetsItsTimestampBackKeepsItsKey() {
        outbox.enqueue("http://127.0.0.1:1/write?db=site", "-d", "air heat=1");
        String key = field(1, "key");

        outbox.call("amend", 1, "--exec", "printf 'air heat=1'").ok();

        assertThat(field(1, "key")).isEqualTo(key);
    }

    @Test
    void aBoundNameIsDroppedOnlyByForce() {
        outbox.enqueue(url, "--json", "{}");
        outbox.enqueue(url, "--json", "[\"{{id}}\"]", "--bind", "id=1:/id");

        assertThat(outbox.call("amend", 2, "--exec", "sed s/id/code/")
                        .expect(65)
                        .err())
                .contains("{{id}}");
        assertThat(body(2)).contains("{{id}}");
        outbox.call("amend", 2, "--exec", "echo '[1]'", "--force").ok();
    }

    @Test
    void theComplaintOfACommandThatSucceedsIsShown() {
        outbox.enqueue(url, "-d", "kilo");

        assertThat(outbox.call("amend", 1, "--exec", "echo oops >&2; echo kg", "--dry-run")
                        .ok()
                        .err())
                .contains("#1", "oops");
    }

    @Test
    void aLargeBodyIsPipedWhole() throws IOException {
        outbox.enqueue(url, "-T", file("large", "a".repeat(3 << 20)).toString());

        outbox.call("amend", 1, "--exec", "tr a b").ok();
        outbox.call("run").ok();

        assertThat(server.bodies().get(0).equals("b".repeat(3 << 20))).isTrue();
        assertThat(outbox.store.toFile().list()).noneMatch(name -> name.startsWith("scratch"));
    }

    @Test
    void aMendedLineGoesBackInLine() {
        outbox.feed("{x}\n", "enqueue", url, "--lines", "--json", "@-").expect(65);

        outbox.call("amend", "--reason", "invalid", "--exec", "tr x y").expect(65);
        outbox.call("amend", "--reason", "invalid", "--exec", "tr -d x").ok();

        assertThat(field(1, "state")).isEqualTo("pending");
    }

    @Test
    void aMistypedKindGetsASuggestionAndAnEmptyOneNoWord() {
        outbox.configure("[kinds.orders]\n[kinds.cam1]");
        assertThat(outbox.call("enqueue", url, "--kind", "order").ok().err()).contains("did you mean orders?");
        for (String command : List.of("list", "run", "pause", "log")) {
            assertThat(outbox.call(command, "--kind", "odrers" + command.charAt(0))
                            .ok()
                            .err())
                    .contains("did you mean orders?");
        }
        assertThat(outbox.call("run", "-q", "--kind", "orders", "--kind", "cam2", "--kind", "photos")
                        .ok()
                        .all())
                .isBlank();
    }

    @Test
    void discardHintsAtThePendingOperationsThatItPassedOver() {
        outbox.enqueue(url);

        assertThat(outbox.call("discard", "--all").ok().err()).contains("1 pending operation", "--state pending");
    }

    @Test
    void aResidentRunnerPrintsOnlyJsonWhenAskedTo() {
        server.answer(request -> Server.status(400));
        outbox.enqueue(url, "-d", "x");
        InProcess.Running runner = closing(outbox.start(InputStream.nullInputStream(), "run", "--watch", "--json"));
        Driver.until(() -> field(1, "state").equals("parked"));

        Result result = runner.stop().ok();

        assertThat(result.err()).isEmpty();
        assertThat(result.rows()).anyMatch(row -> row.path("message").asText().startsWith("parked: #1"));
    }

    @Test
    void bodiesDoNotGrowPastTheirKindsMaxSize() {
        kind("max_size = 12");
        server.answer(request -> Server.status(422));
        outbox.enqueue("--kind", "api", "-d", "aaaa");
        outbox.enqueue("--kind", "api", "-d", "bbbb");
        outbox.call("run").expect(1);

        assertThat(outbox.call("amend", "--all", "--exec", "cat; printf 123")
                        .expect(74)
                        .err())
                .contains("api", "max_size", "Nothing was changed");
        outbox.call("amend", 1, "-d", "123456789").expect(74);
        assertThat(body(1)).isEqualTo("aaaa");

        outbox.call("amend", "--all", "--exec", "cat; printf 12").ok();
        assertThat(body(2)).isEqualTo("bbbb12");
    }
}
