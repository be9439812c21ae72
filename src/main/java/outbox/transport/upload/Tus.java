package outbox.transport.upload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.Checkpoint;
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

    @Override
    public Piece next(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        Body body = requireNonNull(whole.body());
        if (checkpoint.state().isEmpty()) {
            return create(whole, checkpoint, caller);
        }
        if (request.troubled()) {
            // The server may have kept any part of what was cut off.
            Answer head = caller.call(about(whole, request, checkpoint.state(), "HEAD", null));
            long offset = offset(head, body);
            // tus allows a 403 for an upload that is gone. Without its header, that is from a gateway or about the
            // account.
            if (head.hasStatus(404, 410)
                    || (head instanceof Answer.Reply reply
                            && reply.status() == 403
                            && !reply.header("tus-resumable").isEmpty())) {
                return Piece.forgotten(head, checkpoint);
            }
            if (offset < 0) {
                return Piece.failed(head, checkpoint, "it has no Upload-Offset that suits the file");
            }
            checkpoint = checkpoint.at(offset, checkpoint.state());
            if (offset == body.length()) {
                // If the last piece had an answer, that was no success, whatever the server has kept of it.
                return request.unanswered()
                        ? Piece.last(located(head, checkpoint), checkpoint)
                        : Piece.forgotten(head, checkpoint);
            }
        }
        return patch(whole, request, checkpoint, caller);
    }

    @Override
    public Call abort(Call whole, Request request, String state) {
        return about(whole, request, state, "DELETE", null);
    }

    private static Piece create(Call whole, Checkpoint checkpoint, Caller caller) throws NotSent {
        long length = requireNonNull(whole.body()).length();
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(header -> describesBody(header) || header.is(METADATA));
        String metadata = metadata(whole);
        if (!metadata.isEmpty()) {
            headers.add(Header.of(METADATA, metadata));
        }
        Answer answer = caller.call(whole.to("POST", whole.url(), headers, null)
                .with(List.of(VERSION, Header.of("Upload-Length", String.valueOf(length)))));
        Url url = location(answer, whole.url());
        if (url == null) {
            return Piece.failed(answer, checkpoint, "it has no Location that a tus upload can go to");
        }
        Checkpoint created = checkpoint.at(0, url.text());
        return length == 0 ? Piece.last(answer, created) : Piece.more(answer, created);
    }

    private static Piece patch(Call whole, Request request, Checkpoint checkpoint, Caller caller) throws NotSent {
        Body body = requireNonNull(whole.body());
        long from = checkpoint.done();
        long to = Math.min(
                body.length(),
                from + requireNonNull(request.endpoint().upload()).piece(body.length(), request.room()));
        if (to == body.length()) {
            Protocol.verify(body);
        }
        Answer answer = caller.call(about(whole, request, checkpoint.state(), "PATCH", body.slice(from, to))
                .with(List.of(
                        Header.of(OFFSET, String.valueOf(from)),
                        Header.of(Header.CONTENT_TYPE, "application/offset+octet-stream"))));
        long offset = offset(answer, body);
        if (answer.hasStatus(404, 410)) {
            return Piece.forgotten(answer, checkpoint);
        }
        if (answer.hasStatus(409, 423)) {
            return new Piece(
                    answer,
                    checkpoint,
                    Piece.Result.FAILED,
                    "the server is at another offset, or still busy with the last piece");
        }
        if (offset <= from || offset > to) {
            return to == body.length() && answer.success() == null
                    ? Piece.last(answer, checkpoint)
                    : Piece.failed(answer, checkpoint, "its Upload-Offset is not within the piece that was sent");
        }
        Checkpoint reached = checkpoint.at(offset, checkpoint.state());
        return offset == body.length() ? Piece.last(located(answer, reached), reached) : Piece.more(answer, reached);
    }

    /** Only the creation has the key. A server that honours keys would answer every piece as it did the first. */
    private static Call about(Call whole, Request request, String url, String method, @Nullable Body body) {
        List<Header> headers = new ArrayList<>(whole.headers());
        headers.removeIf(header -> describesBody(header)
                || header.is(METADATA)
                || header.is(request.endpoint().keyHeader()));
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
                reply.status(), reply.phrase(), headers, reply.head(), reply.body(), reply.whole(), reply.sentBytes());
    }

    /** Negative unless the answer is a success with an offset that is possible. */
    private static long offset(Answer answer, Body body) {
        Answer.Reply reply = answer.success();
        String text = reply == null ? "" : reply.header("upload-offset");
        return text.matches("\\d{1,18}") && Long.parseLong(text) <= body.length() ? Long.parseLong(text) : -1;
    }

    private static boolean describesBody(Header header) {
        return header.name().regionMatches(true, 0, "Content-", 0, "Content-".length());
    }
}
