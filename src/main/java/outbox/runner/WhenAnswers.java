package outbox.runner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.config.When;
import outbox.model.Cause;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.util.Clock;
import outbox.util.Durations;

/**
 * When a runner asks each kind's {@code when}. No lane of such a kind starts without a recent answer. A step only notes
 * the questions, and its caller asks them, so a slow command holds no transaction and no other kind.
 */
final class WhenAnswers {
    private static final Duration ANSWER_LASTS = Duration.ofSeconds(30);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    /** {@code endsAt} is an uptime. */
    private record Answer(When when, Duration endsAt) {}

    private final Clock clock;
    private final Map<String, Answer> answers = new HashMap<>();
    private final List<WhenQuestion> toAsk = new ArrayList<>();
    private final List<Event> unrecorded = new ArrayList<>();

    /** The kinds that await an answer. */
    private final Set<String> open = new HashSet<>();

    /** Those of them whose answer will be too old when it comes. */
    private final Set<String> overtaken = new HashSet<>();

    WhenAnswers(Clock clock) {
        this.clock = clock;
    }

    /** For how much longer the kind's answer holds. Null if it has none that does, and it is then asked. */
    @Nullable
    Duration answerOrAsk(String kind, When when, Duration timeout) {
        Answer answer = answers.get(kind);
        if (answer != null && answer.when.equals(when) && !clock.hasReached(answer.endsAt)) {
            return answer.endsAt.minus(clock.uptime());
        }
        if (open.add(kind)) {
            toAsk.add(new WhenQuestion(kind, when, Durations.shorter(timeout, LONGEST_WAIT)));
        }
        return null;
    }

    List<WhenQuestion> take() {
        List<WhenQuestion> taken = List.copyOf(toAsk);
        toAsk.clear();
        return taken;
    }

    void hear(WhenQuestion question, Outcome outcome) {
        String kind = question.kind();
        open.remove(kind);
        if (!overtaken.remove(kind) && outcome.cause() != Cause.STOPPED) {
            answers.put(kind, new Answer(question.when(), clock.uptime().plus(ANSWER_LASTS)));
            unrecorded.add(new Event.Asked(kind, outcome));
        }
    }

    /** The answers that the next commit must record, before it looks at any lane. */
    List<Event> unrecorded() {
        return unrecorded;
    }

    void noteCommit() {
        unrecorded.clear();
    }

    /** After {@code run --now}, since the link may have changed. */
    void forgetAnswers() {
        answers.clear();
        overtaken.addAll(open);
    }

    boolean awaitsAny() {
        return !open.isEmpty();
    }
}
