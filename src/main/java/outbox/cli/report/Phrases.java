package outbox.cli.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import outbox.cli.session.Session;
import outbox.config.KindConfig;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.runner.Blocker;
import outbox.store.files.Folder;
import outbox.util.Durations;
import outbox.util.Numbers;
import outbox.util.Sizes;

/** What stopped and why, in the words that several commands share. */
public final class Phrases {
    static final String NOTHING_LOST = "Nothing is lost: what waits goes in order once it accepts one.";

    private Phrases() {}

    public static String request(Operation operation, boolean reveal) {
        if (operation.role() == Role.REPLY) {
            String subject = operation.content().options().get(Options.Name.DELIVERED_ID);
            return subject == null ? "on_reply" : "on_reply for #" + subject;
        }
        String url = operation.content().url();
        return (operation.content().method() + " " + (reveal ? url : Secrets.maskUrl(url))).strip();
    }

    /** The last error, and what an operator must know before sending it again. */
    public static String error(Operation operation) {
        DeliveryState delivery = operation.delivery();

        return ((delivery.superseded() && delivery.parkedReason() != Reason.SUPERSEDED ? "(superseded) " : "")
                        + (delivery.unanswered() ? "(may have been applied) " : "")
                        + requireNonNullElse(delivery.lastError(), ""))
                .strip();
    }

    /** An operation, and the batch that goes with it. */
    public static String unit(long id, int count) {
        return "#" + id + (count > 1 ? " (a batch of " + count + ")" : "");
    }

    public static String parked(Operation operation, int count) {
        String how = switch (requireNonNull(operation.delivery().parkedReason())) {
            case REJECTED -> "was rejected";
            case EXHAUSTED ->
                "is exhausted after " + Numbers.count(operation.delivery().attempts(), "attempt");
            case EXPIRED -> "expired";
            case INVALID -> "is invalid";
            case UNCERTAIN -> "is uncertain";
            case SUPERSEDED -> "was passed";
            case ORPHANED -> "is orphaned";
        };
        return unit(operation.id(), count) + " " + how + ": " + error(operation);
    }

    public static String share(long done, long length) {
        return Sizes.format(done) + " of " + Sizes.format(length) + " (" + (length == 0 ? 100 : done * 100 / length)
                + "%)";
    }

    static String outage(Event.Outage outage) {
        return outage.destination().name() + " is accepting nothing (" + outage.why() + "). " + NOTHING_LOST;
    }

    /** For one parked operation. */
    public static String whatNext(Session session, Operation operation) {
        String see = "See it with " + session.suggest("show " + operation.id());
        if (hasLostItsReply(operation)) {
            return see + ". " + discardOnly(session, String.valueOf(operation.id()));
        }
        return see + ", then amend, retry or discard it.";
    }

    /** Whether it is a call of {@code on_reply} that was parked without its reply. */
    public static boolean hasLostItsReply(Operation operation) {
        return operation.role() == Role.REPLY && operation.content().options().has(Options.Name.REPLY_LOST);
    }

    /** For calls that have lost their replies. {@code which} selects them. */
    public static String discardOnly(Session session, String which) {
        return "A retry cannot bring a reply back. Once you have dealt with that, "
                + session.suggest("discard " + which) + ".";
    }

    public static String blocker(Blocker blocker, Session session) {
        String name = blocker.destination().name();
        String id = "#" + blocker.operationId();
        Duration left = blocker.until() == null ? Duration.ZERO : Duration.between(session.now(), blocker.until());
        String when = left.compareTo(Duration.ZERO) <= 0 ? "at the next run" : "in " + Durations.format(left);
        String lasted =
                blocker.since() == null || blocker.since().plusSeconds(1).isAfter(session.now())
                        ? ""
                        : " for "
                                + Durations.format(Duration.between(blocker.since(), session.now())
                                        .truncatedTo(ChronoUnit.SECONDS));
        String rest = lasted + " (" + blocker.detail() + "); "
                + (left.compareTo(Duration.ZERO) <= 0 ? "the next run tries again" : "next try " + when);
        if (blocker.outage()) {
            return name + " has accepted nothing" + rest;
        }
        return switch (blocker.cause()) {
            case PAUSED -> name + " is paused; " + session.suggest("resume") + " lifts that";
            case NO_URL -> KindConfig.lackOfAddress(blocker.destination().kind(), Folder.CONFIG);
            case UNAVAILABLE -> name + (lasted.isEmpty() ? " is" : " has been") + " unavailable" + rest;
            case BACKOFF -> name + ": " + id + (lasted.isEmpty() ? " waits" : " has been failing") + rest;
            case LEASE -> name + ": " + id + " was in flight when its runner stopped; its lease ends " + when;
            case STRICT ->
                name + " is in strict order, behind the parked " + id + "; see "
                        + session.suggest("show " + blocker.operationId());
            case BUDGET -> name + ": " + id + " does not fit, since " + blocker.detail() + "; that is renewed " + when;
            case WHEN -> name + " waits until its `when` exits 0: " + blocker.detail();
            case ON_REPLY -> name + ": room is short, so " + blocker.detail();
            case AFTER -> name + ": " + blocker.detail();
            case PROBE, RATE -> name + " keeps to its rate; next request " + when;
        };
    }
}
