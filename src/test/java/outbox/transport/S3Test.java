package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Server;

/** What outbox sends to S3, and what S3's replies mean for an upload. */
class S3Test extends UploadScenario {
    private static final String S3 = "upload = \"s3\"";
    private static final String PRESIGNED = "/a(1).tar?X-Amz-Expires=60&X-Amz-Signature=abc";

    /** The requests that {@code chosen} picks get these replies first. */
    private void interpose(Predicate<Server.Seen> chosen, Server.Reply... replies) {
        Queue<Server.Reply> left = new ConcurrentLinkedQueue<>(List.of(replies));
        server.answer(request -> chosen.test(request) && !left.isEmpty() ? left.remove() : s3(request));
    }

    private static boolean isEnding(Server.Seen request) {
        return request.method().equals("HEAD") || request.text().startsWith("<Complete");
    }

    private static byte[] md5(byte[] bytes) throws NoSuchAlgorithmException {
        return MessageDigest.getInstance("MD5").digest(bytes);
    }

    /** The reply to a HEAD of the object that has two parts of the mock's ETag. */
    private static Server.Reply completedObject() throws NoSuchAlgorithmException {
        return Server.reply(200, "", "ETag: \"" + HexFormat.of().formatHex(md5(new byte[2])) + "-2\"");
    }

    private void uploadTwoParts() throws IOException {
        enqueue(6 * MIB, S3, AWS);
        outbox.call("run", "--drain", FAST).ok();
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503})
    void aCheckOfACompletionThatFailsIsRepeatedAndTheObjectIsNot(int status) throws Exception {
        Server.Reply gone = error(404, "NoSuchUpload");
        interpose(S3Test::isEnding, Server.DROP, gone, Server.status(status), gone, completedObject());
        uploadTwoParts();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "POST", "POST", "HEAD", "POST", "HEAD");
    }

    @Test
    void aConditionThatTheUploadsOwnCompletionHasBrokenIsNoRejection() throws Exception {
        interpose(S3Test::isEnding, Server.DROP, error(412, "PreconditionFailed"), completedObject());
        uploadTwoParts();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "POST", "POST", "HEAD");
    }

    @Test
    void aConflictAtTheCompletionDropsThePartsAndStartsAgainUnderAnotherKey() throws IOException {
        interpose(S3Test::isEnding, error(409, "ConditionalRequestConflict"));
        uploadTwoParts();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "POST", "DELETE", "POST", "PUT", "PUT", "POST");
        assertThat(server.keys().stream().filter(Objects::nonNull)).hasSize(2).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"409, Conflict", "400, BadDigest"})
    void aPartThatClashesOrIsDamagedOnItsWayIsSentAgain(int status, String code) throws IOException {
        interpose(request -> request.method().equals("PUT"), error(status, code));
        uploadTwoParts();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "PUT", "POST");
    }

    @Test
    void aGatewaysEmpty404CostsNoParts() throws IOException {
        interpose(request -> request.target().contains("partNumber=2"), Server.status(404));
        uploadTwoParts();
        assertThat(lengths("PUT")).containsExactly(5 * MIB, MIB, MIB);
    }

    @Test
    void partsThatWereTooSmallAreSentAgainInTheNewSizeByRetry() throws IOException {
        interpose(S3Test::isEnding, error(400, "EntityTooSmall"));
        enqueue(7 * MIB, S3, AWS);
        outbox.call("run").expect(1);
        kind(S3, AWS, "piece = \"6MiB\"");
        outbox.call("retry", 1).ok();
        outbox.call("run").ok();
        assertThat(lengths("PUT")).containsExactly(5 * MIB, 2 * MIB, 6 * MIB, MIB);
    }

    @Test
    void anUploadGoesOnThoughANewPieceWouldHoldTheWholeFile() throws IOException {
        interpose(request -> request.target().contains("partNumber=2"), error(503, "SlowDown"));
        enqueue(11 * MIB, S3, AWS);
        outbox.call("run").expect(75);
        kind(S3, AWS, "piece = \"16MiB\"");
        outbox.call("run", "--now").ok();
        assertThat(lengths("PUT")).containsExactly(5 * MIB, 5 * MIB, 6 * MIB);
    }

    @Test
    void anUploadCanBeDiscardedDuringItsLastPart() throws IOException {
        server.answer(request -> {
            if (request.target().contains("partNumber=2")) {
                outbox.call("discard", 1);
            }
            return s3(request);
        });
        enqueue(5 * MIB + 1, S3, AWS);
        outbox.call("run").ok();
        assertThat(calls()).containsExactly("POST", "PUT", "PUT", "DELETE");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10, 6 * MIB})
    void everyPutHasItsChecksumAndTheObjectHasTheTypeOfItsName(int length) throws IOException {
        server.answer(UploadScenario::s3);
        enqueue(length, S3, AWS);
        outbox.call("run").ok();
        assertThat(server.writes().get(0).header("Content-Type")).isEqualTo("application/x-tar");
        assertThat(server.writes())
                .filteredOn(request -> request.method().equals("PUT"))
                .isNotEmpty()
                .allSatisfy(put -> assertThat(Base64.getDecoder().decode(put.header("Content-MD5")))
                        .isEqualTo(md5(put.body().bytes())));
    }

    @ParameterizedTest
    @CsvSource({
        "/a.JPG, X-Any: 1, image/jpeg",
        "/a.jpg, Content-Type: text/plain, text/plain",
        "/a.jpg, Content-Type;,",
        "/a.jpg?tagging, X-Any: 1,",
        "/a.jpg/b, X-Any: 1,",
        "/a.unknown, X-Any: 1,"
    })
    void theNameGivesATypeOnlyWhereTheUserHasNot(String path, String header, String type) throws IOException {
        kind(AWS);
        outbox.call("send", "--kind", "api", path, "-T", file("f", "x"), "-H", header)
                .ok();
        assertThat(server.writes().get(0).header("Content-Type")).isEqualTo(type);
    }

    @Test
    void aChecksumOfTheUsersIsTheOnlyOne() throws IOException {
        kind(AWS);
        outbox.call("send", "--kind", "api", "/a", "-T", file("f", "x"), "-H", "x-amz-checksum-crc32: jNwWgw==")
                .ok();
        assertThat(server.writes().get(0).header("Content-MD5")).isNull();
    }

    @Test
    void overPlainHttpTheSignatureCoversEveryBodyByItsMd5OrItsSha256() throws Exception {
        server.answer(UploadScenario::s3);
        uploadTwoParts();
        for (Server.Seen part : server.writes().subList(1, 3)) {
            assertThat(part.header("x-amz-content-sha256")).isEqualTo("UNSIGNED-PAYLOAD");
            assertThat(part.header("Content-MD5"))
                    .isEqualTo(
                            Base64.getEncoder().encodeToString(md5(part.body().bytes())));
            assertThat(part.header("Authorization")).contains("SignedHeaders=content-md5;");
        }
        Server.Seen completion = server.writes().get(3);
        byte[] sha256 =
                MessageDigest.getInstance("SHA-256").digest(completion.body().bytes());
        assertThat(completion.header("x-amz-content-sha256"))
                .isEqualTo(HexFormat.of().formatHex(sha256));
    }

    @Test
    void aKindCanAskForTheSha256OfEveryBody() throws Exception {
        kind(AWS, "headers = { x-amz-content-sha256 = \"signed\" }");

        outbox.call("send", "--kind", "api", "/a", "-T", file("f", "x")).ok();

        byte[] sha256 = MessageDigest.getInstance("SHA-256").digest(new byte[] {'x'});
        assertThat(server.writes().get(0).header("x-amz-content-sha256"))
                .isEqualTo(HexFormat.of().formatHex(sha256));
    }

    @ParameterizedTest
    @ValueSource(strings = {"x-amz-checksum-algorithm: SHA256", "x-amz-checksum-type: FULL_OBJECT"})
    void namingASortOfChecksumIsNoChecksum(String header) throws IOException {
        kind(AWS);
        outbox.call("send", "--kind", "api", "/a", "-T", file("f", "x"), "-H", header)
                .ok();
        assertThat(server.writes().get(0).header("Content-MD5")).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({"Signature=Bob, true", "AWSAccessKeyId=A&Signature=ab, false", "Signature=ab&Key-Pair-Id=K, false"})
    void aParameterNamedSignaturePresignsAUrlOnlyWithItsSigner(String query, boolean signed) throws IOException {
        kind(AWS);
        outbox.call("send", "--kind", "api", "/a?" + query, "-d", "x").ok();
        assertThat(server.writes().get(0).header("Authorization") != null).isEqualTo(signed);
    }

    @Test
    void aLostCompletionThatExpectWouldCheckLeavesTheUploadUncertain() throws Exception {
        interpose(S3Test::isEnding, Server.DROP, error(404, "NoSuchUpload"), completedObject());
        enqueue(6 * MIB, S3, AWS, "expect = { stored = true }");
        outbox.call("run", "--drain", FAST).expect(1);
        assertThat(outbox.call("show", 1).out()).contains("uncertain", "has the whole file");
    }

    @Test
    void aPresignedUrlIsSentWholeAndUnaltered() throws IOException {
        kind(S3, AWS);
        outbox.call("send", "--kind", "api", url + PRESIGNED, "-T", file("f", "x".repeat(6 * MIB)))
                .ok();
        assertThat(lengths("PUT")).containsExactly(6 * MIB);
        Server.Seen put = server.writes().get(0);
        assertThat(put.target()).isEqualTo(PRESIGNED);
        assertThat(List.of("Authorization", "Content-Type", "Content-MD5")).allMatch(name -> put.header(name) == null);
    }

    @Test
    void aKindWhoseOwnUrlIsPresignedSaysWhyItSendsNothing() throws IOException {
        outbox.configure("[kinds.api]\nurl = \"" + url + PRESIGNED + "\"\n" + S3);
        outbox.enqueue("--kind", "api", "-T", file("f", "x"));
        assertThat(outbox.call("run").expect(75).err()).contains("the kind's url is presigned");
        assertThat(server.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "403, AccessDenied, Request has expired",
        "400, ExpiredToken, The provided token has expired.",
        "403, SignatureDoesNotMatch, Signature expired: it is now later"
    })
    void presignedUrlsThatHaveExpiredParkAndAreNoOutage(int status, String code, String message) throws IOException {
        server.answer(request ->
                Server.reply(status, "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>"));
        kind(S3);
        for (int count = 0; count < 4; count++) {
            outbox.enqueue("--kind", "api", url + PRESIGNED + count, "-T", file("f", "x"));
        }
        outbox.call("run").expect(1);
        assertThat(List.of(1, 2, 3, 4)).allMatch(id -> outbox.state(id).equals("parked"));
    }
}
