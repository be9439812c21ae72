package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

class ChainsTest extends Scenario {
    private static final Server.Reply CREATED =
            Server.reply(201, "{\"id\":41,\"tags\":[]}", "Location: /forms/41", "Content-Type: application/json");

    private List<String> targets() {
        return server.writes().stream().map(Server.Seen::target).toList();
    }

    @Test
    void fieldsAreFilledAndFilesAreNot() throws IOException {
        server.inTurn(CREATED);
        file("photo", "{{id}}".repeat(10_000));
        long form = outbox.enqueue(url, "-d", "form");
        List<String> bind = List.of("--bind", "id=" + form + ":/id");
        outbox.enqueue(url, bind, "-F", "photo=@photo", "-F", "form={{id}}");
        outbox.enqueue(url, bind, "-T", "photo", "-H", "Content-Type: application/json", "-H", "X-Form: {{id}}");
        outbox.enqueue(url, bind, "--data-binary", "@photo");
        outbox.call("run").ok();
        assertThat(server.bodies().get(1)).contains("{{id}}".repeat(10_000), "\r\n\r\n41\r\n");
        assertThat(server.bodies().subList(2, 4)).containsOnly("{{id}}".repeat(10_000));
        assertThat(server.writes().get(2).header("X-Form")).isEqualTo("41");
        assertThat(outbox.call("recover", "--verify").ok().err()).isEmpty();
    }

    @Test
    void curlDeliversTheParentInAnotherLaneFirst() {
        server.inTurn(CREATED);
        kind();
        long form = outbox.enqueue("--kind", "api", "/forms", "-d", "form");
        long patch = outbox.enqueue("{{at}}", "--bind", "at=" + form + ":location", "--group", "edits", "-d", "x");
        assertThat(field(patch, "kind")).isEqualTo("api");
        assertThat(outbox.call("status").ok().out()).contains("#2 follows #1");
        assertThat(outbox.call("curl", url + "/{{id}}/done", "--bind", "id=" + patch + ":/id", "-d", "x")
                        .ok()
                        .all())
                .contains("tags");
        assertThat(targets()).containsExactly("/forms", "/forms/41", "/41/done");
    }

    @Test
    void aLongChainParksAndComesBackWhole() {
        server.inTurn(Server.status(422), Server.OK);
        long first = outbox.enqueue(url, "-d", "first");
        outbox.enqueueLines(Driver.numbers(450), url, "--after", first, "--group", "many");
        long last = outbox.enqueue(url, "--after", 451, "--after", 2, "-d", "last");
        outbox.call("run").expect(1);
        assertThat(outbox.count("parked")).isEqualTo(452);
        assertThat(outbox.call("retry", last).expect(65).err()).contains("follows #2");
        outbox.call("retry", first).ok();
        assertThat(outbox.count("parked")).isZero();
        outbox.call("run").ok();
        assertThat(server.bodies().subList(2, 452)).isEqualTo(Driver.numbers(450));
        assertThat(server.bodies()).endsWith("last");
    }

    @Test
    void whatFollowsADiscardedOneGoesOnlyByForceAndNeverWithoutItsValue() {
        long form = outbox.enqueue(url, "-d", "form");
        long note = outbox.enqueue(url, "--after", form, "-d", "note");
        long photo = outbox.enqueue(url + "/{{id}}", "--bind", "id=" + form + ":/id", "-d", "photo");
        assertThat(outbox.call("discard", form).ok().err()).contains("2 followers parked");
        assertThat(field(outbox.enqueue(url, "--after", form), "parked_reason")).isEqualTo("orphaned");
        outbox.call("retry", note, photo, "--force").ok();
        assertThat(field(photo, "last_error")).contains("{{id}}", "#1 was not delivered");
        outbox.call("amend", photo, "--url", url + "/41").ok();
        outbox.call("run").ok();
        assertThat(targets()).containsExactly("/", "/41");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/tags", "/none", "ETag"})
    void aValueThatIsMissingOrNoScalarParksItsFollower(String source) {
        server.inTurn(CREATED);
        outbox.call("send", url, "-d", "form").ok();
        assertThat(outbox.call("send", url, "--bind", "v=1:" + source, "--json", "[\"{{v}}\"]")
                        .expect(1)
                        .err())
                .contains(source);
        assertThat(server.bodies()).containsExactly("form");
    }

    @Test
    void anIdThatLooksLikeATokenIsBoundAndASecretIsNot() {
        String uuid = "3f2b8c1e-9d4a-4b7e-8a61-5c0d2e9f7a13";
        server.inTurn(Server.reply(201, "{\"echo\":\"hush-hush\"}", "Location: /forms/" + uuid + "/photos/3"));
        outbox.call("send", url + "/forms/" + uuid + "/photos", "--oauth2-bearer", "hush-hush", "-d", "x")
                .ok();
        outbox.call("send", "{{at}}", "--bind", "at=1:Location", "-d", "x").ok();
        assertThat(targets()).endsWith("/forms/" + uuid + "/photos/3");
        assertThat(outbox.call("send", url + "/{{e}}", "--bind", "e=1:/echo")
                        .expect(1)
                        .err())
                .contains("secret");
    }

    @Test
    void aKeptReplyThatIsDamagedIsNotBound() {
        server.inTurn(CREATED);
        outbox.call("send", url, "-d", "form").ok();
        Raw.execute(outbox.store, "UPDATE operation SET reply = CAST('{\"id\":43,\"tags\":[]}' AS BLOB)");
        outbox.call("send", url + "/{{id}}", "--bind", "id=1:/id", "-X", "DELETE")
                .expect(1);
        assertThat(server.writes()).hasSize(1);
    }

    @Test
    void aParentThatAlwaysFailsDoesNotHoldItsLaneThroughItsFollower() {
        server.answer(request -> Server.status(request.text().equals("form") ? 500 : 200));
        long form = outbox.enqueue(url, "-d", "form");
        outbox.enqueue(url, "--after", form, "-d", "photo");
        outbox.enqueue(url, "-d", "other");
        for (int runs = 0; runs < 4; runs++) {
            outbox.call("run").expect(75);
            outbox.clock.advance(Duration.ofMinutes(31));
        }
        assertThat(server.bodies()).contains("other").doesNotContain("photo");
        server.inTurn(Server.OK);
        outbox.call("run", "--now").ok();
        assertThat(server.bodies()).endsWith("form", "photo");
    }

    @Test
    void aChainSurvivesExportImportAndSalvage() throws IOException {
        server.inTurn(CREATED);
        long form = outbox.enqueue(url, "-d", "form");
        outbox.enqueue(url + "/{{id}}", "--bind", "id=" + form + ":/id", "--group", "other", "-d", "photo");
        String export = outbox.call("export").ok().out();
        InProcess other = new InProcess(Files.createDirectory(directory.resolve("other")));
        other.call("send", url + "/before", "-d", "x").ok();
        other.feed(export, "import", "-").ok();
        Raw.execute(other.store, "DELETE FROM link");
        assertThat(other.call("run").ok().err()).contains("damaged", "none was lost");
        assertThat(other.feed(export, "import", "-").ok().out()).contains("2 already known");
        assertThat(targets()).containsExactly("/before", "/", "/41");
    }

    @ParameterizedTest
    @CsvSource({"--after, 9, 66", "--after, x, 64", "--bind, id=1, 64", "--bind, a b=1:/id, 64"})
    void aLinkToNothingIsRefused(String flag, String value, int code) {
        outbox.enqueue(url);
        outbox.call("enqueue", url, flag, value).expect(code);
        assertThat(outbox.count("pending")).isEqualTo(1);
    }

    @Test
    void replaceTakesNeitherAnotherFormsWriteNorItsOwnParent() {
        outbox.enqueueLines(Driver.numbers(2), url + "/forms");
        for (int form : List.of(1, 2, 2)) {
            outbox.enqueue(url + "/{{id}}", "-X", "PUT", "--bind", "id=" + form + ":/id", "--replace");
        }
        outbox.enqueue(url + "/forms", "-d", "x", "--after", 1, "--after", 2, "--replace");
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(1L, 2L, 3L, 5L, 6L);
    }

    @Test
    void whatWaitedBehindTheFollowerOfAnExpiredOneGoesInTheSameRun() {
        outbox.enqueue(url, "--ttl", "1m", "--group", "parent", "-d", "late");
        outbox.enqueue(url, "--after", 1, "-d", "follower");
        outbox.enqueue(url, "-d", "behind");
        outbox.clock.advance(Duration.ofMinutes(2));
        outbox.call("run").expect(1);
        assertThat(server.bodies()).containsExactly("behind");
    }

    @Test
    void anOrphanThatALaterWriteHasPassedDoesNotComeBack() {
        server.inTurn(CREATED, Server.status(422), CREATED);
        outbox.enqueueLines(Driver.numbers(2), url);
        long old = outbox.enqueue(url + "/{{id}}", "-X", "PUT", "-d", "old", "--bind", "id=1:/id", "--after", 2);
        outbox.enqueue(url + "/{{id}}", "-X", "PUT", "-d", "new", "--bind", "id=1:/id");
        outbox.call("run").expect(1);
        outbox.call("retry", 2).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "1", "new", "1");
        assertThat(field(old, "parked_reason")).isEqualTo("superseded");
    }

    @Test
    void bracesThatAreNotBoundStayAndAnUnusedNameIsPointedOut() {
        outbox.enqueue(url, "-d", "form");
        outbox.enqueue(url, "--after", 1, "-d", "{{}}");
        assertThat(outbox.call("enqueue", url, "--bind", "id=1:/id", "-d", "{{idd}}")
                        .ok()
                        .err())
                .contains("{{id}} is bound");
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("form", "{{}}", "{{idd}}");
    }
}
