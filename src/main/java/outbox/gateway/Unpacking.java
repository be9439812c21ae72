package outbox.gateway;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Codings;
import outbox.config.KindConfig;
import outbox.late.Precision;
import outbox.late.Undated;
import outbox.late.WriteEndpoint;
import outbox.request.Content;
import outbox.request.Header;
import outbox.store.files.BodyCollector;
import outbox.util.Failure;

/** Undoes a program's compression where outbox has to read the body: to batch it, stamp it, or date its lines. */
final class Unpacking {
    private static final String CODING = "Content-Encoding";

    private Unpacking() {}

    /** Null if the body can go as it came. Otherwise the result's body is in {@code collector}. */
    static @Nullable Content ifNeeded(Content packed, KindConfig kind, BodyCollector collector) {
        Header coding = packed.headers().find(CODING);
        if (coding == null || packed.bodyOrEmpty().length() == 0) {
            return null;
        }
        Content plain = packed.at(packed.url(), packed.headers().without(CODING));
        boolean mustBeRead = kind.batching() != null || !kind.stamp().isEmpty();
        Precision precision = WriteEndpoint.precisionOf(plain, kind.endpoint());
        if (!mustBeRead && precision == null) {
            return null;
        }
        try (InputStream came = packed.bodyOrEmpty().open();
                InputStream decoded = Codings.decode(came, coding.value())) {
            decoded.transferTo(collector);
        } catch (IOException e) {
            if (mustBeRead) {
                throw Failure.data("this kind must read the body, which cannot be decompressed: " + Failure.cause(e));
            }
            return null;
        }
        Body body = collector.body();
        boolean lacksTimes = precision != null && Undated.in(body, precision) != null;
        return mustBeRead || lacksTimes ? plain.withBody(body) : null;
    }
}
