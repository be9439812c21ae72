package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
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
        if (checkpoint.state().isEmpty()) {
            return create(whole, checkpoint, caller);
        }
        Body body = requireNonNull(whole.body());
        List<String> state =
                Stream.of(checkpoint.state().split(" ", -1)).map(Url::decode).toList();
        if (checkpoint.done() == body.length()) {
            return complete(whole, request, checkpoint, state, caller);
        }
        long to = Math.min(
                body.length(),
                checkpoint.done() + requireNonNull(request.endpoint().upload()).piece(body.length(), request.room()));
        Answer answer = caller.call(about(
                whole,
                request,
                "PUT",
                "partNumber=" + state.size() + "&" + uploadId(state.get(0)),
                body.slice(checkpoint.done(), to)));
        Answer.Reply reply = answer.success();
        if (isForgotten(answer)) {
            return Piece.forgotten(answer, checkpoint);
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

    private static Piece create(Call whole, Checkpoint checkpoint, Caller caller) throws NotSent {
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(header -> NOT_FOR_CREATION.matcher(header.name()).matches());
        Answer answer = caller.call(whole.to("POST", whole.url().under("?uploads"), headers, null));
        Answer.Reply reply = answer.success();
        String id = reply == null || AwsErrors.isError(reply)
                ? ""
                : Xml.of(reply.decoded()).field("UploadId");
        return fits(id, LONGEST_ID)
                ? Piece.more(answer, checkpoint.at(0, encode(id)))
                : Piece.failed(answer, checkpoint, "it has no UploadId");
    }

    private static Piece complete(Call whole, Request request, Checkpoint checkpoint, List<String> state, Caller caller)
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
        if (isForgotten(answer) && request.troubled()) {
            // The last attempt may have completed it, and lost only the reply.
            Answer head = caller.call(about(whole, request, "HEAD", "", null));
            if (head instanceof Answer.None
                    || (head.success() != null
                            && requireNonNull(head.success()).header("etag").contains(etagOfWhole(state)))) {
                return Piece.last(head, checkpoint);
            }
        }
        if (isForgotten(answer) || AwsErrors.code(answer).equals("InvalidPart")) {
            return Piece.forgotten(answer, checkpoint);
        }
        Answer.Reply reply = answer.success();
        boolean unclear = reply != null
                && !List.of("CompleteMultipartUploadResult", "Error")
                        .contains(Xml.of(reply.decoded()).root());
        return new Piece(
                answer, checkpoint, Piece.Result.LAST, unclear ? "it does not say that the upload is complete" : "");
    }

    /**
     * The MD5 of the parts' MD5s, and their number. Under some kinds of encryption it is not, and the upload is
     * repeated.
     */
    private static String etagOfWhole(List<String> state) {
        try {
            MessageDigest md5 = MessageDigest.getInstance("MD5");
            state.stream().skip(1).forEach(etag -> md5.update(HexFormat.of().parseHex(etag.replace("\"", ""))));
            return HexFormat.of().formatHex(md5.digest()) + "-" + (state.size() - 1);
        } catch (NoSuchAlgorithmException | IllegalArgumentException e) {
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
        String code = AwsErrors.code(answer);
        // A gateway's 404 has a page, and says nothing of the upload.
        return code.equals("NoSuchUpload")
                || (answer.hasStatus(404) && ((Answer.Reply) answer).body().length() == 0);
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
