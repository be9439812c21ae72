package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.support.Server;
import outbox.support.TusMock;
import outbox.util.Limits;

class UploadsTest extends UploadScenario {
    @Test
    void aDropAfterProgressIsNoFailureAndALostLastReplyRepeatsNothing() throws IOException {
        server.answer(request -> {
            Server.Reply reply = tus.answer(request);
            return List.of("1048576", "3145728").contains(String.valueOf(request.header("Upload-Offset")))
                    ? Server.DROP
                    : reply;
        });
        enqueue(3 * MIB + 1, "upload = \"tus\"", "max_attempts = 1");
        outbox.call("run", "--limit", 3).ok();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "HEAD", "PATCH", "PATCH", "HEAD");
        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
        assertThat(server.keys().stream().filter(Objects::nonNull)).hasSize(1);
        assertThat(server.writes().get(0).header("Upload-Metadata")).isEqualTo("filename YSBiLnRhcg==");
    }

    @Test
    void oneThatTheServerHasForgottenStartsAgainAndShowSaysHowFarItIs() throws IOException {
        server.answer(request ->
                "2097152".equals(request.header("Upload-Offset")) ? Server.status(429) : tus.answer(request));
        enqueue(4 * MIB, "upload = \"tus\"");
        outbox.call("run").expect(75);
        assertThat(outbox.call("show", 1).ok().out()).contains("2 MiB of 4 MiB (50%)");
        tus.forget();
        server.answer(tus::answer);
        outbox.call("run", "--now").ok();
        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
    }

    @Test
    void oneThatTheServerKeepsLosingParks() throws IOException {
        server.answer(request -> "1048576".equals(request.header("Upload-Offset"))
                ? Server.reply(404, "", TusMock.HEADER)
                : tus.answer(request));
        enqueue(2 * MIB, "upload = \"tus\"");
        assertThat(outbox.call("run").expect(1).err())
                .contains("failed 6 times, the last time because the server has lost the upload");
    }

    @Test
    void aHigherKindGetsItsTurnBetweenPieces() throws IOException {
        server.answer(request -> {
            if ("1048576".equals(request.header("Upload-Offset"))) {
                outbox.enqueue("--kind", "alarm", "-X", "PUT", "-d", "x");
            }
            return request.method().equals("PUT") ? Server.OK : tus.answer(request);
        });
        enqueue(3 * MIB, "upload = \"tus\"", "[kinds.alarm]", "url = \"" + url + "\"", "priority = 1");
        outbox.call("run", "--parallel", 1).ok();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "PUT", "PATCH");
    }

    @Test
    void aBodyThatIsDamagedOnTheWayIsNeverCompleted() throws IOException {
        server.answer(request ->
                "1048576".equals(request.header("Upload-Offset")) ? Server.status(429) : tus.answer(request));
        enqueue(3 * MIB, "upload = \"tus\"");
        outbox.call("run").expect(75);
        data[MIB + 5] ^= 1;
        Files.write(outbox.storedFiles().get(outbox.storedFiles().size() - 1), data);
        server.answer(tus::answer);
        assertThat(outbox.call("run", "--now").expect(1).err()).contains("checksum");
        assertThat(completed).isEmpty();
    }

    @Test
    void aDamagedBodyTooLargeToCheckFirstNeverArrivesWhole() throws IOException {
        enqueue(Limits.LINE_BYTES + 1);
        data[7] ^= 1;
        Files.write(outbox.storedFiles().get(outbox.storedFiles().size() - 1), data);
        assertThat(outbox.call("run").expect(1).err()).contains("checksum");
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void credentialsDoNotFollowAnUploadToAnotherOrigin() throws IOException {
        Server other = closing(new Server().answer(tus::answer).start());
        server.answer(request -> {
            tus.answer(request);
            return Server.reply(201, "", "Location: " + other.url() + "/files/0");
        });
        enqueue(10, "upload = \"tus\"", "bearer = \"hush\"");
        outbox.call("run").ok();
        assertThat(other.requests()).singleElement().matches(request -> request.header("Authorization") == null);
    }

    @Test
    void aDiscardedUploadIsAbortedAndTheObjectIsLeftAlone() throws IOException {
        server.answer(request -> request.target().contains("partNumber=2") ? error(503, "SlowDown") : s3(request));
        enqueue(6 * MIB, "upload = \"s3\"", AWS);
        outbox.call("run").expect(75);
        outbox.call("discard", "--all", "--state", "pending").ok();
        assertThat(outbox.call("run", "--now").ok().out()).startsWith("0 delivered");
        Server.Seen last = server.writes().get(3);
        assertThat(last.method() + " " + last.target()).isEqualTo("DELETE /a%20b.tar?uploadId=u%261");
    }

    @ParameterizedTest
    @CsvSource({
        "200, InternalError, pending",
        "403, RequestTimeTooSkewed, pending",
        "400, RequestTimeout, pending",
        "400, ExpiredToken, pending",
        "400, EntityTooLarge, parked"
    })
    void anErrorOfS3IsReadByItsCode(int status, String code, String state) throws IOException {
        server.answer(request -> error(status, code));
        enqueue(10, "upload = \"s3\"", AWS);
        outbox.call("run");
        assertThat(outbox.state(1)).isEqualTo(state);
        assertThat(field(1, "last_error")).contains(code + ": words");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<!DOCTYPE R [<!ENTITY e SYSTEM \"outbox.toml\">]><R><UploadId>&e;</UploadId></R>",
                "<R><UploadId>a&#10;b</UploadId></R>",
                "<R><Upl",
                "OK"
            })
    void xmlThatIsNotWhatItShouldBeStartsNoUpload(String reply) throws IOException {
        server.answer(request -> Server.reply(200, reply));
        enqueue(6 * MIB, "upload = \"s3\"");
        assertThat(outbox.call("run").expect(75).err()).contains("no UploadId");
        assertThat(calls()).containsExactly("POST");
    }

    @Test
    void aCompletionWhoseReplyWasLostIsRecognised() throws Exception {
        String etag = HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(new byte[2])) + "-2";
        AtomicInteger completions = new AtomicInteger();
        server.answer(request -> request.method().equals("HEAD")
                ? Server.reply(200, "", "ETag: \"" + etag + "\"")
                : !request.text().startsWith("<Complete")
                        ? s3(request)
                        : completions.getAndIncrement() == 0 ? Server.DROP : error(404, "NoSuchUpload"));
        enqueue(6 * MIB, "upload = \"s3\"");
        outbox.call("run").ok();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "POST", "POST", "HEAD");
    }

    @Test
    void oneThatWasTurnedDownAtItsEndIsSentAgainByRetry() throws IOException {
        server.answer(request -> {
            Server.Reply reply = tus.answer(request);
            return request.method().equals("PATCH") && completed.size() == 1 ? Server.status(422) : reply;
        });
        enqueue(10, "upload = \"tus\"");
        outbox.call("run").expect(1);
        outbox.call("retry", 1).ok();
        outbox.call("run").ok();
        assertThat(calls()).containsExactly("POST", "PATCH", "HEAD", "POST", "PATCH");
    }

    @Test
    void oneThatIsUnderWayCanBeDiscarded() throws IOException {
        server.answer(request -> {
            if ("1048576".equals(request.header("Upload-Offset"))) {
                outbox.call("discard", 1);
            }
            return tus.answer(request);
        });
        enqueue(4 * MIB, "upload = \"tus\"");
        outbox.call("run").ok();
        assertThat(calls()).containsExactly("POST", "PATCH", "PATCH", "DELETE");
    }

    @Test
    void namesThatAreNotUtf8StayApartWhenTheyAreSigned() {
        kind(AWS);
        outbox.call("send", "--kind", "api", "/caf%e9(1)", "-d", "x").ok();
        assertThat(server.writes().get(0).target()).isEqualTo("/caf%E9%281%29");
    }

    @Test
    void progressGivesAnUploadItsAttemptsAfresh() throws IOException {
        Set<String> failed = ConcurrentHashMap.newKeySet();
        AtomicInteger heads = new AtomicInteger();
        // Each piece fails once, and so does the question of how far the server has got.
        server.answer(request -> (request.method().equals("PATCH") && failed.add(request.header("Upload-Offset")))
                        || (request.method().equals("HEAD") && heads.getAndIncrement() % 2 == 0)
                ? Server.status(500)
                : tus.answer(request));
        enqueue(4 * MIB, "upload = \"tus\"", "max_attempts = 3");

        outbox.call("run", "--drain", FAST).ok();

        assertThat(completed).singleElement().extracting(Body::bytes).isEqualTo(data);
    }

    @Test
    void retryOfAKeptUploadNamesTheFlagThatSendsItAgain() throws IOException {
        server.answer(tus::answer);
        enqueue(10, "upload = \"tus\"", "keep_delivered = \"1d\"");
        outbox.call("run").ok();
        assertThat(outbox.call("retry", 1).expect(65).err()).contains("--state delivered");
        outbox.call("retry", 1, "--state", "delivered").ok();
        outbox.call("run").ok();
        assertThat(completed).hasSize(2);
    }
}
