package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Appearance;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Failures;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.Headers;

/**
 * One attempt, from a cell such as "500 strict failing=30": one of the {@link Answers}, and then how things differ from
 * the usual. Usually the operation is #1 of three, it is a POST, nothing has failed yet, and the kind has no config.
 * Each method below reads the facts of one part. Backoffs are drawn at their longest.
 */
final class Scene {
    static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    static final Instant EARLIER = NOW.minusSeconds(3600);

    private static final BatchFormat LINES = BatchFormat.parse("lines::");
    private static final String KNOWN = """
            strict gap_ms key_lifetime max_attempts count_offline ttl keep_delivered splits keeps_whole
            id put batch attempts failures last unanswered_ago risk_accepted sent
            waiting worked untried_lane failing witness stale_ago tried aside in_turn round round_tries
            busy backoffs probes meanwhile streak several was_offline singled_out forms""";

    private final Outcome outcome;
    private final Facts facts;

    Scene(String words) {
        String[] parts = (words + " ").split(" ", 2);
        outcome = Answers.answer(parts[0]);
        facts = new Facts(parts[1], KNOWN);
    }

    Attempted attempt() {
        return attempt(outcome.withBodyBytes(facts.number("sent", 0)));
    }

    Attempted attempt(Outcome instead) {
        // With "meanwhile", another request backed the destination off while this one was in flight.
        DestinationHealth atClaim = facts.has("meanwhile") ? DestinationHealth.NONE : health();
        Attempted.Context context = new Attempted.Context(trouble(), atClaim, health(), facts.has("busy"), backlog());
        return new Attempted(operation(before().claimed(NOW)), instead, config(), context, NOW, 1);
    }

    Verdict verdict() {
        return Verdict.of(attempt());
    }

    Transition transition() {
        return Transition.after(attempt(), verdict());
    }

    Route route() {
        return Route.after(attempt(), verdict(), transition());
    }

    DestinationHealth healthAfter() {
        return DestinationHealth.after(attempt(), verdict(), route());
    }

    KindConfig config() {
        RetryPolicy usual = RetryPolicy.DEFAULT;
        RetryPolicy policy = new RetryPolicy(
                usual.timeout(),
                null,
                usual.backoff(),
                usual.maxBackoff(),
                facts.numberOrNull("max_attempts"),
                facts.has("count_offline"),
                facts.minutes("ttl"),
                facts.minutes("key_lifetime"));
        KindConfig.Batching batching = null;
        if (facts.has("splits") || facts.has("keeps_whole")) {
            batching = new KindConfig.Batching(10, 1000, LINES, 1, Duration.ZERO, facts.has("splits"));
        }
        Duration kept = Duration.ofMinutes(facts.number("keep_delivered", 0));
        return KindConfig.DEFAULT
                .with(policy)
                .with(new KindConfig.Scheduling(facts.has("strict"), 0, Duration.ofMillis(facts.number("gap_ms", 0))))
                .with(new KindConfig.Bodies(false, batching, Map.of()))
                .with(new KindConfig.Storage(KindConfig.Quota.NONE, kept));
    }

    /** It was enqueued an hour ago. */
    Operation operation(DeliveryState delivery) {
        int id = facts.number("id", 1);
        Operation plain = Attempts.operation(id, "a", delivery);
        Operation.Terms terms = new Operation.Terms(plain.role(), EARLIER, plain.expiry());
        Operation operation = new Operation(id, plain.key(), plain.lane(), plain.payload(), terms, plain.standing());
        if (facts.has("put")) {
            operation = operation.with(new Content("PUT", "http://a.test/file", Headers.NONE, null));
        }
        int size = facts.number("batch", 0);
        return size == 0 ? operation : operation.in(new Batch(id, id + size - 1L, "batch", size, LINES));
    }

    /** The operation before it was claimed. "last" is the status of its last attempt, which failed. */
    DeliveryState before() {
        int failures = facts.number("failures", facts.has("singled_out") ? 1 : 0);
        DeliveryState.LastAttempt last = DeliveryState.LastAttempt.NONE;
        if (facts.has("last")) {
            last = new DeliveryState.LastAttempt(EARLIER, facts.numberOrNull("last"), "it failed", "");
        }
        Instant unansweredAt = facts.has("unanswered_ago") ? NOW.minus(facts.minutes("unanswered_ago")) : null;
        DeliveryState.Risk risk = new DeliveryState.Risk(unansweredAt, facts.has("risk_accepted"));
        return new DeliveryState(
                facts.number("attempts", 0), new Failures(failures, Math.min(1, failures)), last, risk, null, false);
    }

    /** Null unless the lane has been "failing" for some minutes. */
    LaneTrouble trouble() {
        if (!facts.has("failing")) {
            return null;
        }
        long witness = facts.has("witness") ? facts.number("id", 1) : 0;
        Instant staleAt = facts.has("stale_ago") ? NOW.minus(facts.minutes("stale_ago")) : null;
        return new LaneTrouble(
                NOW.minus(facts.minutes("failing")),
                facts.number("tried", 1),
                facts.number("in_turn", 0),
                new LaneTrouble.Aside(facts.number("aside", 0), Deadline.NONE),
                new LaneTrouble.Round(
                        facts.number("round", 0), facts.number("round_tries", 0), witness, staleAt, Duration.ZERO));
    }

    PaperLane backlog() {
        PaperLane lane = new PaperLane(facts.number("waiting", 3));
        lane.addressWorked = facts.has("worked");
        lane.hasUntriedLane = facts.has("untried_lane");
        return lane;
    }

    /** The destination has seen seven failures. With "singled_out", an acceptance has followed the operation's own. */
    DestinationHealth health() {
        int count = facts.number("streak", 0);
        Streak streak = Streak.NONE;
        if (count > 0 || facts.has("was_offline")) {
            String group = count == 0 || facts.has("several") ? null : "a";
            streak = new Streak(EARLIER, "it failed", count, group, false);
        }
        return new DestinationHealth(
                new DestinationHealth.Backoff(
                        facts.number("backoffs", 0), Deadline.NONE, Deadline.NONE, facts.number("probes", 0)),
                streak,
                new Evidence(7, facts.has("singled_out") ? 7 : 0, 0),
                facts.has("forms") ? new Appearance(Appearance.PAGE, "", 0) : Appearance.UNKNOWN);
    }
}
