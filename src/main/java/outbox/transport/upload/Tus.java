package outbox.transport.upload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.Checkpoint;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;
import outbox.util.Failure;

/** tus 1.0: the core protocol, creation and termination. The state is the upload's URL. */
final class Tus implements Protocol {
    private static final Header VERSION = Header.of("Tus-Resumable", "1.0.0");
    private static final String OFFSET = "Upload-Offset";
    private static final String METADATA = "Upload-Metadata";
    private static final String BUSY = "the server is at another offset, or still busy with an earlier piece";

    @Override
    public Piece next(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        Piece piece = attempt(whole, request, checkpoint, caller);
        Checkpoint announced = piece.checkpoint().endingWithin(pieceSize(whole, request, Long.MAX_VALUE));
        return new Piece(piece.answer(), announced, piece.result(), piece.problem());
    }

    @Override
    public Call abort(Call whole, Request request, String state) {
        return about(whole, request, state, "DELETE", null);
    }

    private static Piece attempt(Call whole, Request request, Checkpoint stored, Caller caller) throws NotSent {
        if (!stored.isCreated()) {
            return create(whole, request, stored, caller);
        }
        Body body = requireNonNull(whole.body());
        Checkpoint checkpoint = stored;
        if (request.past().troubled() || stored.ending().answered()) {
            // The server may have kept any part of what was cut off.
            Answer head = caller.call(about(whole, request, stored.state(), "HEAD", null));
            long offset = offset(head, body);
            if (offset < 0) {
                return withoutOffset(head, stored);
            }
            if (offset == body.length()) {
                return withEveryByte(head, request, stored, offset);
            }
            checkpoint = stored.at(offset, stored.state()).withLastPieceAnswered(false);
        }
        long to = Math.min(
                body.length(),
                checkpoint.done() + pieceSize(whole, request, request.terms().room()));
        if (to == body.length() && !stored.mayComplete(body.length())) {
            // By the stored checkpoint, a discard is still allowed. The last piece waits until the store says
            // otherwise.
            return Piece.more(new Answer.None(Outcome.of(Outcome.Type.DONE, "nothing was sent")), checkpoint);
        }
        return patch(whole, request, checkpoint, to, caller);
    }

    private static Piece withoutOffset(Answer head, Checkpoint checkpoint) {
        // tus allows a 403 to a HEAD for an upload that is gone.
        if (isGone(head) || (head.hasStatus(403) && isFromTus(head))) {
            return Piece.forgotten(head, checkpoint);
        }
        if (head.hasStatus(409, 423)) {
            return Piece.again(head, checkpoint, BUSY);
        }
        return Piece.failed(head, checkpoint, "it has no Upload-Offset that suits the file");
    }

    /**
     * A server stores the last piece and only then runs its finish hook, whose failure no HEAD shows. So the full
     * offset counts as success only where the last piece left from this checkpoint, and its reply was lost.
     */
    private static Piece withEveryByte(Answer head, Request request, Checkpoint stored, long length) {
        Checkpoint checkpoint = stored.at(length, stored.state());
        if (request.past().unanswered() && stored.mayAwaitLastReply(length)) {
            return Protocol.foundComplete(located(head, checkpoint), request, checkpoint.withLastPieceAnswered(true));
        }
        String why = "the server had every byte but did not finish the upload";
        if (checkpoint.losses() == 0) {
            return Piece.restart(head, checkpoint, why);
        }
        // Progress resets the backoff, so a hook that is down for a minute would otherwise use up every new start.
        Duration wait = Duration.ofMinutes(1L << Math.min(checkpoint.losses(), Uploads.MOST_LOSSES));
        Outcome later = Outcome.of(Outcome.Type.RETRY, why).withRetryAfter(wait);
        return Piece.again(new Answer.None(later), checkpoint.restarted(), why);
    }

    private static Piece create(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        long length = requireNonNull(whole.body()).length();
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(Header::describesBody);
        String metadata = metadata(whole);
        if (!metadata.isEmpty()) {
            headers.add(Header.of(METADATA, metadata));
        }
        Call creation = whole.to("POST", whole.url(), headers, null)
                .with(List.of(VERSION, Header.of("Upload-Length", String.valueOf(length))));
        Answer answer = caller.call(Protocol.withKeyOfCreation(creation, request, checkpoint));
        Url url = location(answer, whole.url());
        // An empty file is complete once it is created. If a finish hook sets the status, there may be no Location.
        if (length == 0 && (url != null || answer.success() == null || isFromTus(answer))) {
            return Piece.last(answer, checkpoint);
        }
        if (url == null) {
            return Protocol.notCreated(answer, request, checkpoint, "it has no Location that a tus upload can go to");
        }
        Checkpoint created = checkpoint.at(0, url.text());
        return request.past().unanswered() ? checkIsNew(whole, request, created, caller) : Piece.more(answer, created);
    }

    /**
     * A server that honours keys may have answered the creation with an earlier upload, as after an import. The reply
     * that the operation lost says nothing of how that upload ended, so only an upload that lacks bytes can go on.
     */
    private static Piece checkIsNew(Call whole, Request request, Checkpoint created, Caller caller) throws NotSent {
        Body body = requireNonNull(whole.body());
        Checkpoint unchecked = created.withLastPieceAnswered(true);
        Answer head = caller.call(about(whole, request, created.state(), "HEAD", null));
        long offset = offset(head, body);
        if (offset < 0) {
            return withoutOffset(head, unchecked);
        }
        if (offset == body.length()) {
            return withEveryByte(head, request, unchecked, offset);
        }
        return Piece.more(head, created.at(offset, created.state()));
    }

    private static Piece patch(Call whole, Request request, Checkpoint checkpoint, long to, Caller caller)
            throws NotSent {
        Body body = requireNonNull(whole.body());
        long from = checkpoint.done();
        boolean last = to == body.length();
        if (last) {
            Protocol.verify(body);
        }
        Answer answer = caller.call(about(whole, request, checkpoint.state(), "PATCH", body.slice(from, to))
                .with(List.of(
                        Header.of(OFFSET, String.valueOf(from)),
                        Header.of(Header.CONTENT_TYPE, "application/offset+octet-stream"))));
        if (isGone(answer)) {
            return Piece.forgotten(answer, checkpoint);
        }
        if (answer.hasStatus(409, 423)) {
            // What keeps the server busy may be this same last piece, from an attempt whose reply was lost.
            return last && request.past().unanswered()
                    ? new Piece(answer, checkpoint, Piece.Result.LAST, BUSY)
                    : Piece.again(answer, checkpoint, BUSY);
        }
        if (last && answer.success() == null) {
            return Piece.last(answer, checkpoint.withLastPieceAnswered(!hidesTheResult(answer)));
        }
        long offset = offset(answer, body);
        if (offset <= from || offset > to) {
            String problem = "its Upload-Offset is not within the piece that was sent";
            // After such a success to the last piece, the next HEAD decides.
            return last
                    ? new Piece(answer, checkpoint, Piece.Result.LAST, problem)
                    : Piece.failed(answer, checkpoint, problem);
        }
        Checkpoint reached = checkpoint.at(offset, checkpoint.state());
        if (offset < body.length()) {
            return Piece.more(answer, reached);
        }
        return Piece.last(located(answer, reached), reached.withLastPieceAnswered(true));
    }

    /** The reply was lost, or a gateway gave up on it: 502, 504, or one of a CDN's own statuses from 520 up. */
    private static boolean hidesTheResult(Answer answer) {
        if (!(answer instanceof Answer.Reply reply)) {
            return true;
        }
        return !isFromTus(reply) && (reply.hasStatus(502, 504) || reply.status() >= 520);
    }

    /** A gateway that has lost its backend says 404 too, and that says nothing of the upload. */
    private static boolean isGone(Answer answer) {
        return answer.hasStatus(410) || (answer.hasStatus(404) && isFromTus(answer));
    }

    /** tus demands this header in every reply. */
    private static boolean isFromTus(Answer answer) {
        return answer instanceof Answer.Reply reply
                && !reply.header("tus-resumable").isEmpty();
    }

    private static long pieceSize(Call whole, Request request, long room) {
        long length = requireNonNull(whole.body()).length();
        return Math.min(length, requireNonNull(request.endpoint().upload()).piece(length, room));
    }

    /** Only the creation has the key. A server that honours keys would answer every piece as it did the first. */
    private static Call about(Call whole, Request request, String url, String method, @Nullable Body body) {
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(
                header -> header.describesBody() || header.is(request.endpoint().keyHeader()));

        return whole.to(method, Url.parse(url), headers, body).with(List.of(VERSION));
    }

    private static String metadata(Call whole) {
        String given = whole.header(METADATA);
        String type = whole.headers().stream()
                .filter(header -> header.is(Header.CONTENT_TYPE) && !header.implied())
                .map(Header::value)
                .findFirst()
                .orElse("");
        List<String> pairs = new ArrayList<>(given.isEmpty() ? List.of() : List.of(given));
        for (Map.Entry<String, String> pair : List.of(
                Map.entry("filename", requireNonNullElse(whole.options().get(Options.Name.FILE_NAME), "")),
                Map.entry("filetype", type))) {
            if (!pair.getValue().isEmpty() && !given.matches("(.*, *)?" + pair.getKey() + "\\b.*")) {
                pairs.add(pair.getKey() + " " + Base64.getEncoder().encodeToString(Text.bytes(pair.getValue())));
            }
        }
        return String.join(",", pairs);
    }

    /**
     * A server behind a proxy that ends TLS often names itself with http://. The file never goes in the clear for that.
     */
    private static @Nullable Url location(Answer answer, Url from) {
        Answer.Reply reply = answer.success();
        try {
            Url url =
                    reply == null || reply.header("location").isEmpty() ? null : from.resolve(reply.header("location"));
            if (url == null || url.secure() || !from.secure()) {
                return url;
            }
            return url.host().equals(from.host()) ? from.withTarget(url.target()) : null;
        } catch (Failure notHttp) {
            return null;
        }
    }

    /** So that a follower can bind the upload's URL. */
    private static Answer located(Answer answer, Checkpoint checkpoint) {
        Answer.Reply reply = requireNonNull(answer.success());
        Map<String, String> headers = new HashMap<>(reply.headers());
        headers.putIfAbsent("location", checkpoint.state());
        return new Answer.Reply(
                reply.status(), reply.phrase(), headers, reply.head(), reply.payload(), reply.bodyBytes());
    }

    /** Negative unless the answer is a success with an offset that is possible. */
    private static long offset(Answer answer, Body body) {
        Answer.Reply reply = answer.success();
        String text = reply == null ? "" : reply.header("upload-offset");
        return text.matches("\\d{1,18}") && Long.parseLong(text) <= body.length() ? Long.parseLong(text) : -1;
    }
}
