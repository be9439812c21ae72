package outbox.config;

import java.time.Duration;
import java.util.List;

/**
 * The command that gets each reply of a kind. Its calls are operations of a second kind, which is derived from the
 * first: those for {@code api} are of the kind {@code api/on_reply}.
 */
public record OnReply(List<String> command) {
    private static final String SUFFIX = "/on_reply";

    public static String kindOfCalls(String kind) {
        return kind + SUFFIX;
    }

    public static boolean isKindOfCalls(String kind) {
        return kind.endsWith(SUFFIX);
    }

    /** The kind whose replies the calls carry. Any other kind is its own owner. */
    public static String ownerOf(String kind) {
        return isKindOfCalls(kind) ? kind.substring(0, kind.length() - SUFFIX.length()) : kind;
    }

    /** Once {@code owner} has no command, the calls have no address, and wait. */
    static KindConfig configOfCalls(KindConfig owner) {
        OnReply onReply = owner.features().get(OnReply.class);
        Endpoint endpoint = onReply == null ? Endpoint.DEFAULT : Endpoint.DEFAULT.running(onReply.command);
        RetryPolicy usual = owner.retryPolicy();
        RetryPolicy policy = new RetryPolicy(
                usual.timeout(), usual.givenLease(), usual.backoff(), usual.maxBackoff(), null, false, null, null);
        // No call passes one that fails, and no delivery keeps a call waiting.
        KindConfig.Scheduling inOrder = new KindConfig.Scheduling(true, Integer.MAX_VALUE, Duration.ZERO);
        FeatureSettings features =
                owner.strict() ? FeatureSettings.NONE : FeatureSettings.NONE.with(new KindConfig.PassesParked());
        return KindConfig.DEFAULT.with(endpoint).with(policy).with(inOrder).with(features);
    }
}
