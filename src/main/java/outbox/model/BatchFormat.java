package outbox.model;

import java.util.ArrayList;
import java.util.List;
import outbox.body.Body;
import outbox.body.Json;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.util.Failure;
import outbox.util.Labels;

/** How bodies are spliced into one. It is stored with a batch, so that a later config cannot change a resend. */
public record BatchFormat(Shape shape, String field, boolean gzip) {
    public enum Shape {
        ARRAY,
        OBJECT,
        LINES
    }

    private static final Body COMMA = Body.of(",");
    private static final Body NEWLINE = Body.of("\n");

    public static BatchFormat parse(String text) {
        String[] parts = text.split(":", 3);
        if (parts.length < 3) {
            throw Failure.data("\"" + text + "\" is not a batch format");
        }
        return new BatchFormat(Labels.parse(Shape.values(), parts[0]), parts[2], parts[1].equals("gzip"));
    }

    public String text() {
        return Labels.of(shape) + ":" + (gzip ? "gzip" : "") + ":" + field;
    }

    /** Refuses a body that would spoil a batch, or count as more or less than one member of it. */
    public void check(Body body) {
        if (shape != Shape.LINES) {
            Json.check(body);
            return;
        }
        long newline = firstNewline(body);
        if (body.length() == 0 || newline == 0 || (newline > 0 && newline < body.length() - 1)) {
            throw Failure.data("a batch of lines takes bodies of exactly one line");
        }
    }

    /** The size of a batch of {@code count} bodies that come to {@code bytes}; for lines, at most that. */
    public long size(int count, long bytes) {
        return shape == Shape.LINES
                ? bytes + count
                : bytes + count - 1 + opening().length() + closing().length();
    }

    public Body wrap(List<Body> members) {
        if (shape == Shape.LINES) {
            return Body.join(members);
        }
        List<Body> parts = new ArrayList<>(2 * members.size() + 1);
        for (Body member : members) {
            parts.add(parts.isEmpty() ? opening() : COMMA);
            parts.add(member);
        }
        parts.add(closing());
        return Body.join(parts);
    }

    /** The members' headers, with an implied content type changed to suit the whole. */
    public Headers describe(Headers headers) {
        Header type = headers.find(Header.CONTENT_TYPE);
        if (type != null && !type.implied()) {
            return headers;
        }
        String ofLines =
                type != null && type.value().equals(Header.JSON) ? "application/x-ndjson" : "text/plain; charset=utf-8";
        return headers.with(List.of(Header.implied(Header.CONTENT_TYPE, shape == Shape.LINES ? ofLines : Header.JSON)));
    }

    private Body opening() {
        return Body.of(shape == Shape.OBJECT ? "{" + Json.quote(field) + ":[" : "[");
    }

    private Body closing() {
        return Body.of(shape == Shape.OBJECT ? "]}" : "]");
    }

    private static long firstNewline(Body body) {
        long[] seen = {0};
        long[] found = {-1};
        body.scan(piece -> {
            for (int i = 0, end = piece.limit(); i < end && found[0] < 0; i++) {
                if (piece.get(i) == '\n') {
                    found[0] = seen[0] + i;
                }
            }
            seen[0] += piece.limit();
        });
        return found[0];
    }

    /** What must follow a member before it is given to {@link #wrap}, which reads none of them. */
    public Body ending(Body member) {
        return shape == Shape.LINES && firstNewline(member) < 0 ? NEWLINE : Body.EMPTY;
    }
}
