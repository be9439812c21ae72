package outbox.intake;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.body.Utf16;
import outbox.config.KindConfig;
import outbox.model.BatchFormat;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * A body that suits its kind: within the limit, JSON where it must be, and fit for a batch.
 *
 * @param json it was checked to be JSON
 */
public record CheckedBody(
        @Nullable Body body, boolean json, @Nullable Stamping stamping) {
    public static CheckedBody of(@Nullable Body given, boolean json, KindConfig settings) {
        KindConfig.Batching batching = settings.batching();
        boolean batchedAsJson = isBatchedAsJson(settings);
        boolean stamped = !settings.stamp().isEmpty() && given != null;
        boolean mustBeJson = json || batchedAsJson || stamped;
        Body body = mustBeJson && given != null ? Text.withoutBom(Utf16.toUtf8(given)) : given;
        Body bytes = requireNonNullElse(body, Body.EMPTY);
        if ((batching != null || stamped) && bytes.length() > Limits.LINE_BYTES) {
            throw Limits.lineTooLong();
        }
        if (bytes.length() > settings.quota().maxBytes()) {
            throw Limits.pastMaxSize("its kind", settings.quota().maxBytes());
        }
        try {
            if (mustBeJson) {
                Json.check(bytes);
            }
        } catch (Failure e) {
            throw json
                    ? e
                    : Failure.data(
                            "this kind " + (stamped ? "stamps" : "batches") + " JSON, and the body is " + e.sentence());
        }
        if (batching != null && !batchedAsJson) {
            batching.format().check(bytes);
        }
        return new CheckedBody(body, mustBeJson, stamped ? Stamping.plan(bytes, settings.stamp()) : null);
    }

    static boolean isBatchedAsJson(KindConfig settings) {
        KindConfig.Batching batching = settings.batching();
        return batching != null && batching.format().shape() != BatchFormat.Shape.LINES;
    }
}
