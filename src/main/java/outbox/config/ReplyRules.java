package outbox.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.Json;
import outbox.model.Outcome;

/**
 * How a kind's replies are read.
 *
 * @param statuses the outcomes that take the place of the usual ones
 * @param expect what a successful reply must hold; null for the usual rule, that it must not say no
 * @param retryIf a successful reply that holds all of this means "not now"
 */
public record ReplyRules(
        Map<Integer, Outcome.Type> statuses, @Nullable List<Field> expect, List<Field> retryIf, boolean portalCheck) {
    public static final ReplyRules DEFAULT = new ReplyRules(Map.of(), null, List.of(), true);

    /**
     * A place in a reply's JSON, and the value that is looked for there.
     *
     * @param value null if there must be none
     */
    public record Field(String pointer, Json.@Nullable Scalar value) {}

    public ReplyRules withoutPortalCheck() {
        return new ReplyRules(statuses, expect, retryIf, false);
    }
}
