package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.follow.FollowFuzz;
import outbox.lab.fuzz.FuzzTarget;
import outbox.transport.ReplyBuffer;

/** Fuzz targets for a server's reply. */
public final class ReplyParserFuzz {
    private static final List<String> CODINGS = List.of("gzip", "deflate", "br", "zstd", "gzip, gzip");

    private ReplyParserFuzz() {}

    public static List<FuzzTarget> targets() {
        List<Body> heads = FuzzTarget.texts(
                "HTTP/1.1 200 OK\r\nContent-Length: 2, 2\r\n folded\r\nA:b\r\n\r\n{}",
                "\r\nHTTP/2 404\nTransfer-Encoding: gzip, chunked\nContent-Length: 1\n\n");
        Body text = Body.of("one line\n".repeat(20));
        return List.of(
                FuzzTarget.ofBytes("replies", ReplyParserFuzz::readHead, heads),
                FuzzTarget.ofBytes("codings", ReplyParserFuzz::decode, List.of(Gzip.of(text), FollowFuzz.zstd(text))));
    }

    /** A head leaves at most one way to find the end of the body, and the copy that is kept of it reads the same. */
    private static void readHead(byte[] input) throws IOException, HttpException {
        ClassicHttpResponse reply;
        try {
            reply = parse(input);
        } catch (ParseException noStatusLine) {
            return;
        }
        if (reply == null) {
            return;
        }
        assertThat(reply.getCode()).isBetween(100, 999);
        assertThat(reply.countHeaders("Content-Length") + reply.countHeaders("Transfer-Encoding"))
                .isLessThan(2);
        if (reply.containsHeader("Content-Length")) {
            assertThat(Long.parseLong(reply.getFirstHeader("Content-Length").getValue()))
                    .isNotNegative();
        }
        String head = reply.getLastHeader(ReplyParser.HEAD).getValue();
        assertThat(parse(head.getBytes(ISO_8859_1)).getCode()).isEqualTo(reply.getCode());
    }

    private static ClassicHttpResponse parse(byte[] bytes) throws IOException, HttpException {
        return new ReplyParser().parse(new SessionInputBufferImpl(1024), new ByteArrayInputStream(bytes));
    }

    /** A body that cannot be decoded is no failure. */
    private static void decode(byte[] input) {
        for (String coding : CODINGS) {
            try (ReplyBuffer buffer = new ReplyBuffer(List.of(), "", "", input.length)) {
                buffer.add(input, input.length);
                assertThat(Payload.of(buffer, coding, true).length()).isEqualTo(input.length);
            }
        }
    }
}
