package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Locale;
import outbox.body.Body;
import outbox.store.files.BodyCollector;
import outbox.util.Failure;

/** The transfer encodings that a form field may ask for, after RFC 2045. */
final class FormEncoders {
    private static final int LINE = 76;

    private FormEncoders() {}

    static Body encode(String encoder, Body body, BodyCollector collector) {
        try {
            switch (encoder.toLowerCase(Locale.ROOT)) {
                case "binary", "8bit" -> {
                    return body;
                }
                case "7bit" -> {
                    body.scan(FormEncoders::checkAscii);
                    return body;
                }
                case "base64" -> {
                    try (OutputStream out = Base64.getMimeEncoder().wrap(new FilterOutputStream(collector) {
                        @Override
                        public void close() {
                            // That would delete it.
                        }
                    })) {
                        body.writeTo(out);
                    }
                }
                case "quoted-printable" -> {
                    try (InputStream in = new BufferedInputStream(body.open())) {
                        quote(in, collector);
                    }
                }
                default ->
                    throw Failure.usage("a form field's encoder is binary, 8bit, 7bit, base64 or quoted-printable");
            }
            return collector.body();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void checkAscii(ByteBuffer piece) {
        while (piece.hasRemaining()) {
            if (piece.get() < 0) {
                throw Failure.data("a form field with encoder=7bit holds more than ASCII");
            }
        }
    }

    private static void quote(InputStream in, OutputStream out) throws IOException {
        int column = 0;
        for (int b; (b = in.read()) >= 0; ) {
            in.mark(2);
            String ahead = new String(in.readNBytes(2), ISO_8859_1);
            in.reset();
            if (b == '\r' && ahead.startsWith("\n")) {
                out.write(b);
                out.write(in.read());
                column = 0;
                continue;
            }
            boolean last = ahead.isEmpty() || ahead.equals("\r\n");
            boolean plain = (b > ' ' && b < 127 && b != '=') || ((b == ' ' || b == '\t') && !last);
            String text = plain ? Character.toString(b) : "=%02X".formatted(b);
            if (column + text.length() > LINE - (last ? 0 : 1)) {
                out.write("=\r\n".getBytes(ISO_8859_1));
                column = 0;
            }
            out.write(text.getBytes(ISO_8859_1));
            column += text.length();
        }
    }
}
