package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Checkpoint;
import outbox.request.Header;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/**
 * S3's multipart upload. The state is the upload's id and then each part's ETag, percent-encoded, with spaces between.
 */
final class S3Multipart implements Protocol {
    private static final int LONGEST_ID = 2048;
    private static final int LONGEST_ETAG = 128;

    /** They are about the bytes or the moment of one request, and would be wrong for the creation. */
    private static final Pattern NOT_FOR_CREATION = Pattern.compile("(?i)content-md5|x-amz-(sdk-)?checksum-.*|if-.*");

    /** They describe the object, which the creation has done, and S3 refuses some of them after that. */
    private static final Pattern ONLY_FOR_CREATION = Pattern.compile(
            "(?i)content-.*|cache-control|expires|x-amz-(?!server-side-encryption-customer|request-payer|expected-bucket-owner|security-token|content-sha256).*");

    @Override
    public Piece next(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        if (!checkpoint.isCreated()) {
            return create(whole, request, checkpoint, caller);
        }
        Body body = requireNonNull(whole.body());
        List<String> state =
                Stream.of(checkpoint.state().split(" ", -1)).map(Url::decode).toList();
        if (checkpoint.done() == body.length()) {
            return complete(whole, request, checkpoint, state, caller);
        }
        long to = Math.min(
                body.length(),
                checkpoint.done()
                        + requireNonNull(request.endpoint().upload())
                                .piece(body.length(), request.terms().room()));
        Answer answer = caller.call(S3Objects.withChecksum(about(
                whole,
                request,
                "PUT",
                "partNumber=" + state.size() + "&" + uploadId(state.get(0)),
                body.slice(checkpoint.done(), to))));
        Answer.Reply reply = answer.success();
        if (isForgotten(answer)) {
            return Piece.forgotten(answer, checkpoint);
        }
        if (answer.hasStatus(409)) {
            return Piece.again(answer, checkpoint, "the server may still be busy with an earlier copy of the part");
        }
        if (AwsErrors.code(answer).equals("BadDigest")) {
            return Piece.again(answer, checkpoint, "the part was damaged on its way");
        }
        if (reply == null
                || AwsErrors.isError(reply)
                || reply.mediaType().contains("html")
                || !fits(reply.header("etag"), LONGEST_ETAG)) {
            return Piece.failed(answer, checkpoint, "it has no ETag for the part");
        }
        return Piece.more(answer, checkpoint.at(to, checkpoint.state() + " " + encode(reply.header("etag"))));
    }

    @Override
    public Call abort(Call whole, Request request, String state) {
        return about(whole, request, "DELETE", uploadId(Url.decode(state.split(" ", 2)[0])), null);
    }

    private static Piece create(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(header -> NOT_FOR_CREATION.matcher(header.name()).matches());
        Call creation = whole.to("POST", whole.url().under("?uploads"), headers, null);
        Answer answer = caller.call(Protocol.withKeyOfCreation(creation, request, checkpoint));
        Answer.Reply reply = answer.success();
        String id = reply == null || AwsErrors.isError(reply)
                ? ""
                : Xml.of(reply.decoded()).field("UploadId");
        return fits(id, LONGEST_ID)
                ? Piece.more(answer, checkpoint.at(0, encode(id)).endingWithin(0))
                : Protocol.notCreated(answer, request, checkpoint, "it has no UploadId");
    }

    private Piece complete(Call whole, Request request, Checkpoint checkpoint, List<String> state, Caller caller)
            throws NotSent {
        Protocol.verify(requireNonNull(whole.body()));
        StringBuilder parts =
                new StringBuilder("<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
        for (int part = 1; part < state.size(); part++) {
            parts.append("<Part><PartNumber>" + part + "</PartNumber><ETag>" + Xml.escape(state.get(part))
                    + "</ETag></Part>");
        }
        List<Header> own = new ArrayList<>(List.of(Header.of(Header.CONTENT_TYPE, "application/xml")));
        whole.headers().stream()
                .filter(header -> header.is("If-Match") || header.is("If-None-Match"))
                .forEach(own::add);
        Answer answer = caller.call(
                about(whole, request, "POST", uploadId(state.get(0)), Body.of(parts + "</CompleteMultipartUpload>"))
                        .with(own));
        String code = AwsErrors.code(answer);
        boolean spoilt = code.equals("InvalidPart") || code.equals("ConditionalRequestConflict");
        if (request.past().troubled() && (isForgotten(answer) || spoilt || answer.hasStatus(412))) {
            // The last attempt may have completed it, and lost only the reply.
            Answer head = caller.call(about(whole, request, "HEAD", "", null));
            if (!deniesCompletion(head, state)) {
                return head.success() == null
                        ? Piece.last(head, checkpoint)
                        : Protocol.foundComplete(head, request, checkpoint);
            }
        }
        if (isForgotten(answer)) {
            return Piece.forgotten(answer, checkpoint);
        }
        if (spoilt || code.equals("EntityTooSmall")) {
            // These parts can never be completed, and a bucket charges for them until they are dropped.
            caller.call(abort(whole, request, checkpoint.state()));
            // Parts that are too small park the operation. A retry then begins afresh, with the config's new size.
            return spoilt
                    ? Piece.restart(answer, checkpoint, "the server could not complete the upload (" + code + ")")
                    : Piece.last(answer, checkpoint.restarted());
        }
        Answer.Reply reply = answer.success();
        boolean unclear = reply != null
                && !List.of("CompleteMultipartUploadResult", "Error")
                        .contains(Xml.of(reply.decoded()).root());
        return new Piece(
                answer, checkpoint, Piece.Result.LAST, unclear ? "it does not say that the upload is complete" : "");
    }

    /**
     * Whether the HEAD shows another object or none, or will never be allowed. After any other failure it is repeated.
     */
    private static boolean deniesCompletion(Answer head, List<String> state) {
        Answer.Reply found = head.success();
        if (found != null) {
            return !found.header("etag").contains(etagOfWhole(state));
        }
        return head.hasStatus(400, 401, 403, 404, 405, 410, 501);
    }

    /**
     * The MD5 of the parts' MD5s, and their number. Under some kinds of encryption it is not, and the upload is
     * repeated.
     */
    private static String etagOfWhole(List<String> state) {
        try {
            MessageDigest md5 = S3Objects.md5();
            state.stream().skip(1).forEach(etag -> md5.update(HexFormat.of().parseHex(etag.replace("\"", ""))));
            return HexFormat.of().formatHex(md5.digest()) + "-" + (state.size() - 1);
        } catch (IllegalArgumentException notMd5) {
            return "\n";
        }
    }

    private static Call about(Call whole, Request request, String method, String query, @Nullable Body body) {
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(header -> header.is(request.endpoint().keyHeader())
                || NOT_FOR_CREATION.matcher(header.name()).matches()
                || ONLY_FOR_CREATION.matcher(header.name()).matches());
        return whole.to(method, whole.url().under("?" + query), headers, body);
    }

    private static boolean isForgotten(Answer answer) {
        if (AwsErrors.code(answer).equals("NoSuchUpload")) {
            return true;
        }
        // A gateway's 404 has no id of S3's, and says nothing of the upload.
        return answer instanceof Answer.Reply reply
                && reply.status() == 404
                && reply.payload().length() == 0
                && !reply.header("x-amz-request-id").isEmpty();
    }

    private static boolean fits(String text, int longest) {
        return !text.isEmpty() && text.length() <= longest && Header.isSendable(text);
    }

    private static String uploadId(String id) {
        return "uploadId=" + encode(id);
    }

    private static String encode(String text) {
        return Url.encode(text.getBytes(UTF_8));
    }
}
