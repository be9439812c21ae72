package outbox.onreply;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.TusMock;
import outbox.util.Limits;

class OnReplyTest extends Scenario {
    private static final String HOOK =
            "on_reply = ['sh', '-c', 'test ! -e broken && cat >> heard && echo \" $OUTBOX_ID $OUTBOX_STATUS\" >> heard']";

    private Path heard() {
        return outbox.store.resolve("heard");
    }

    @Test
    void eachReplyArrivesInOrderThoughTheCommandFailsAtFirst() throws IOException {
        server.answer(request -> Server.reply(201, "for " + request.text()));
        kind(HOOK);
        Path broken = Files.createFile(outbox.store.resolve("broken"));
        List.of("a", "b", "c").forEach(body -> outbox.enqueue("--kind", "api", "-d", body));
        assertThat(outbox.call("run").expect(75).out()).contains("3 delivered, 0 parked, 3 waiting");
        outbox.call("run", "--now").expect(75);
        Files.delete(broken);
        assertThat(outbox.call("run", "--now", "--kind", "api").ok().out()).contains("0 delivered");
        assertThat(heard()).hasContent("for a 1 201\nfor b 2 201\nfor c 3 201");
    }

    @Test
    void aLongReplyArrivesWholeAndShowSaysThatItHasAPart() {
        String reply = "$(x) ".repeat(600_000);
        server.answer(request -> Server.reply(200, reply));
        kind(HOOK);
        outbox.call("send", "--kind", "api", "-d", "a", "-o", "reply").ok();
        outbox.call("run").ok();
        assertThat(heard()).hasContent(reply + " 1 200");
        assertThat(outbox.call("show", "1", "--reply").ok().err()).contains("only a part");
    }

    @Test
    void aReplyThatBrokeOffIsParkedAndHoldsUpNoOther() {
        server.inTurn(
                out -> {
                    out.write("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf".getBytes(StandardCharsets.UTF_8));
                    return false;
                },
                Server.reply(200, "whole"));
        kind(HOOK);
        outbox.enqueue("--kind", "api", "-d", "a");
        outbox.enqueue("--kind", "api", "-d", "b");
        assertThat(outbox.call("run").expect(1).err()).contains("#1 was delivered, but its reply broke off");
        assertThat(outbox.call("show", "1", "--reply").ok().err()).contains("only a part");
        outbox.call("retry", "--all");
        outbox.call("run").expect(1);
        assertThat(heard()).hasContent("whole 2 200");
    }

    @Test
    void aReplyThatCannotBeDecodedIsParkedWithThatAmongTheCauses() {
        server.inTurn(out -> {
            out.write("HTTP/1.1 200 OK\r\nContent-Encoding: zstd\r\nContent-Length: 8\r\n\r\n"
                    .getBytes(StandardCharsets.UTF_8));
            byte[] magicAndJunk = {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd, 'j', 'u', 'n', 'k'};
            out.write(magicAndJunk);
            return false;
        });
        kind(HOOK);
        outbox.enqueue("--kind", "api", "-d", "a");
        assertThat(outbox.call("run").expect(1).err()).contains("cannot be decoded");
        assertThat(heard()).doesNotExist();
    }

    @Test
    void aReplyThatDoesNotFitIsReportedAndTheStoreDrains() throws IOException {
        server.answer(request -> Server.reply(200, request.text().equals("a") ? "x".repeat(2 << 20) : "small"));
        kind(HOOK);
        Path config = outbox.store.resolve("outbox.toml");
        Files.writeString(config, "max_size = '1MiB'\n" + Files.readString(config));
        outbox.enqueue("--kind", "api", "-d", "a");
        outbox.enqueue("--kind", "api", "-d", "b");
        assertThat(outbox.call("run").expect(1).err()).contains("its reply did not fit in the store");
        assertThat(heard()).hasContent("small 2 200");
    }

    @Test
    void aBrokenCommandHoldsAFullStoreUpOnlyForAWhileAndARefusalNamesItsCalls() throws IOException {
        server.answer(request -> Server.reply(200, "x".repeat(100_000)));
        kind(HOOK, "overflow = 'drop-oldest'", "[kinds.other]", "url = '" + url + "'");
        Path config = outbox.store.resolve("outbox.toml");
        Files.writeString(config, "max_size = '2MiB'\n" + Files.readString(config));
        Files.createFile(outbox.store.resolve("broken"));
        outbox.enqueueLines(Collections.nCopies(25, "a"), "--kind", "api");
        assertThat(outbox.call("run").expect(75).err()).contains("waits for the calls in api/on_reply");
        assertThat(outbox.call("log").ok().out()).doesNotContain("did not fit");

        outbox.clock.advance(Duration.ofMinutes(11));
        outbox.call("run").expect(1);
        assertThat(server.requests()).hasSize(25);
        assertThat(outbox.call("log").ok().out()).contains("did not fit").doesNotContain("dropped");

        outbox.enqueue("--kind", "other", "-d", "y".repeat(50_000));
        assertThat(outbox.call("enqueue", "--kind", "other", "-d", "y".repeat(500_000))
                        .err())
                .contains("the store is full", "calls that on_reply has not taken (api/on_reply)");
        assertThat(outbox.call("status").out()).contains("api/on_reply");
        assertThat(outbox.call("log").ok().out()).contains("the store is full");
    }

    @Test
    void repliesThatTogetherOutgrowTheStoreAllReachASlowerCommand() throws IOException {
        server.answer(request -> Server.reply(200, "x".repeat(40_000)));
        kind("on_reply = ['sh', '-c', 'sleep 0.02; echo $OUTBOX_KEY >> heard']");
        Path config = outbox.store.resolve("outbox.toml");
        Files.writeString(config, "max_size = '512KiB'\n" + Files.readString(config));
        outbox.enqueueLines(Collections.nCopies(25, "a"), "--kind", "api");
        outbox.call("run").ok();
        assertThat(Files.readAllLines(heard())).hasSize(25).doesNotHaveDuplicates();
    }

    @Test
    void aSendToAStoreThatAnotherKindHasFilledDoesNotWaitForAFewSmallCalls() throws IOException {
        server.answer(request -> Server.reply(200, "r"));
        kind(HOOK, "[kinds.other]", "url = '" + url + "'");
        Path config = outbox.store.resolve("outbox.toml");
        Files.writeString(config, "max_size = '512KiB'\n" + Files.readString(config));
        String body = "y".repeat(20_000);
        String refusal = "";
        while (refusal.isEmpty()) {
            refusal = outbox.call("enqueue", "--kind", "other", "-d", body).err();
        }
        assertThat(refusal).contains("the store is full");

        for (int i = 0; i < 3; i++) {
            assertThat(outbox.call("send", "--kind", "api", "-d", "sale " + i)
                            .ok()
                            .out())
                    .startsWith("r");
        }
        outbox.call("run", "--kind", "api").ok();
        assertThat(Files.readAllLines(heard())).hasSize(3);
    }

    @Test
    void aReplayByFilterPassesOverTheReceiptsOfCalls() {
        server.answer(request -> Server.reply(200, "r"));
        kind(HOOK, "keep_delivered = '1d'");
        outbox.enqueue("--kind", "api", "-d", "a");
        outbox.call("run").ok();
        outbox.call("retry", "--state", "delivered", "--all").ok();
        outbox.call("run").ok();
        assertThat(heard()).hasContent("r 1 200\nr 1 200");
    }

    @Test
    void aBatchIsOneCall() {
        server.answer(request -> Server.reply(200, "both"));
        kind(HOOK, "batch = { size = 10 }");
        outbox.enqueue("--kind", "api", "--json", "1");
        outbox.enqueue("--kind", "api", "--json", "2");
        outbox.call("run").ok();
        assertThat(heard()).hasContent("both 1 200");
    }

    @Test
    void callsWaitVisiblyWithoutTheKeyAndSurviveAnExport() throws IOException {
        server.answer(request -> Server.reply(200, "kept"));
        kind(HOOK);
        outbox.call("send", "--kind", "api", "-d", "a").ok();
        kind();
        assertThat(outbox.call("run").expect(75).err()).contains("api has no on_reply");
        Path export = file("export", outbox.call("export").ok().out());
        outbox.call("discard", "2").ok();
        outbox.call("import", "--force", export.toString()).ok();
        kind(HOOK);
        outbox.call("run").ok();
        assertThat(heard()).hasContent("kept 1 200");
    }

    @Test
    void nobodyElseAddsACall() {
        kind(HOOK);
        assertThat(outbox.call("enqueue", "--kind", "api/on_reply", "-d", "forged")
                        .err())
                .contains("only outbox adds");
        outbox.call("run").ok();
        assertThat(heard()).doesNotExist();
    }

    @Test
    void aCodedReplyIsDecodedAndLosesOnlyTheSecretsOfItsRequest() {
        Body coded = Gzip.of(Body.of("{\"token\":\"fresh-token-1\",\"saw\":\"our-own-secret\"}"));
        server.answer(request -> out -> {
            String head = "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: " + coded.length() + "\r\n\r\n";
            out.write(head.getBytes(StandardCharsets.UTF_8));
            out.write(coded.bytes());
            return false;
        });
        kind(HOOK, "bearer = 'our-own-secret'");
        outbox.enqueue("--kind", "api", "-d", "a");
        outbox.call("run").ok();
        assertThat(heard()).content().contains("fresh-token-1").doesNotContain("our-own-secret");
    }

    @Test
    void aReplyPastTheLimitIsNotPassedOn() {
        server.answer(request -> Server.reply(200, "x".repeat(Limits.WHOLE_REPLY_BYTES + 1)));
        kind(HOOK);
        outbox.call("send", "--kind", "api", "-d", "a", "-o", "reply").ok();
        outbox.call("run");
        assertThat(field(2, "last_error")).contains("limit of 16 MiB");
        assertThat(heard()).doesNotExist();
    }

    @Test
    void anUploadInPiecesIsOneCall() throws IOException {
        server.answer(new TusMock(body -> {})::answer);
        kind(HOOK, "upload = 'tus'", "piece = '64KiB'");
        outbox.enqueue("--kind", "api", "-T", file("clip", "x".repeat(200_000)));
        outbox.call("run").ok();
        assertThat(heard()).hasContent(" 1 204");
    }

    @Test
    void afterAnOutageEachLinkOfAChainHasItsCall() {
        server.inTurn(
                Server.status(503),
                Server.reply(201, "{\"id\":7}", "Content-Type: application/json"),
                Server.status(204));
        kind("on_reply = ['sh', '-c', 'echo $OUTBOX_ID $OUTBOX_KIND $OUTBOX_URL >> heard']", "portal_check = false");
        outbox.enqueue("--kind", "api", "/a", "-d", "a");
        outbox.enqueue("--kind", "api", "/a/{{id}}", "--bind", "id=1:/id", "-d", "b");
        outbox.call("run").expect(75);
        assertThat(heard()).doesNotExist();
        outbox.call("run", "--now").ok();
        assertThat(heard()).hasContent("1 api " + url + "/a\n2 api " + url + "/a/7");
    }

    @Test
    void aCommandsOutputIsItsReply() {
        outbox.configure("[kinds.api]\nexec = ['cat']\n" + HOOK);
        outbox.enqueue("--kind", "api", "-d", "echoed");
        outbox.call("run").ok();
        assertThat(heard()).hasContent("echoed 1 0");
    }
}
