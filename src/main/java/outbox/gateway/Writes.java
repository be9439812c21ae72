package outbox.gateway;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.NewOperation;
import outbox.intake.socket.Reception;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Eligibility;
import outbox.request.Content;
import outbox.runner.Blocker;
import outbox.runner.Prospect;
import outbox.source.SourceContext;
import outbox.store.files.BodyCollector;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;

/** Stores a request, and then answers it: with the server's reply if that comes in time, or else as queued. */
final class Writes {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** For what raises no event in the runner, such as a pause. */
    private static final Duration LOOK_AGAIN = Duration.ofMillis(250);

    /** Any local user may have sent it, so it can replace only what also came this way. No user has this name. */
    private static final String SENDER = "(gateway)";

    private final SourceContext context;
    private final Waiters waiters;
    private final Probes probes;
    private final Reception reception;
    private final Instant began;

    /** {@code began} is when the run did. */
    Writes(SourceContext context, Instant began, Waiters waiters, Probes probes, Reception reception) {
        this.began = began;
        this.context = context;
        this.waiters = waiters;
        this.probes = probes;
        this.reception = reception;
    }

    void keepAndTry(Visit visit, EnqueueOptions options, @Nullable Body body) throws IOException, HttpException {
        try (Waiter waiter =
                waiters.add(new HeldReply(reception.folder(), visit.config().maxSize()))) {
            store(visit, options, body, waiter);
            Reply reply = replyInTime(visit, waiter);
            visit.answer(reply != null ? reply : Reply.queued(visit.settings(), waiter.id()));
        }
    }

    private void store(Visit visit, EnqueueOptions options, @Nullable Body body, Waiter waiter) {
        StoreConfig config = visit.config();
        try (BodyCollector unpacked = BodyCollector.forBody(reception.folder(), config.maxSize())) {
            NewOperation draft = reception.draft(visit.kind(), () -> {
                Content plain = Unpacking.ifNeeded(visit.content().withBody(body), visit.settings(), unpacked);
                // Whether a body is the JSON that its type says is for the server to judge.
                return plain == null
                        ? options.draft(body)
                        : visit.options(plain).draft(plain.body());
            });
            reception.store(draft.from(SENDER), config, waiter::awaitOperation);
        }
    }

    /** Null if the program is to be told that its request is queued. */
    private @Nullable Reply replyInTime(Visit visit, Waiter waiter) {
        try {
            probes.ask(waiter.id(), visit.config());
            context.wakeRunner().run();
            if (visit.settings().batching() != null) {
                // Sending it now would leave each batch with one member, and the reply to a batch is nobody's own.
                return null;
            }
            await(visit, waiter);
            Reply whole = waiter.isDelivered() ? waiter.held().whole() : null;
            return whole != null ? whole : context.store().read(transaction -> lastReply(transaction, visit, waiter));
        } catch (Failure storeFailed) {
            // The request is stored, so an error would only bring a copy. The runner reports the store.
            return null;
        }
    }

    private void await(Visit visit, Waiter waiter) {
        Clock clock = context.clock();
        Duration deadline = clock.uptime().plus(PATIENCE);
        while (!waiter.isOver() && !clock.hasReached(deadline)) {
            Duration left = deadline.minus(clock.uptime());
            if (!context.store().read(transaction -> mayGoWithin(left, transaction, visit, waiter))) {
                return;
            }
            waiter.sleep(Durations.shorter(left, LOOK_AGAIN));
        }
    }

    private boolean mayGoWithin(Duration time, Transaction transaction, Visit visit, Waiter waiter) {
        Instant now = context.clock().now();
        Prospect prospect = new Prospect(transaction, visit.config(), now, waiter.id());
        Operation target = prospect.target().orElse(null);
        if (target == null || prospect.isDown() || prospect.isBehindAnUpload(target, time)) {
            return false;
        }
        Blocker blocker = prospect.blocker(target).orElse(null);
        if (blocker == null) {
            return true;
        }
        LaneState.Lease lease = transaction.lanes().of(target.lane()).lease();
        if (blocker.cause() == Eligibility.Cause.LEASE
                && lease != null
                && !lease.claimedAt().isBefore(began)) {
            // This runner's own attempt may end at any moment. The claim of a dead one has to run out.
            return true;
        }
        return blocker.until() != null && blocker.until().isBefore(now.plus(time));
    }

    /** Null unless the operation has ended, with a reply that will not make the program send it again. */
    private static @Nullable Reply lastReply(Transaction transaction, Visit visit, Waiter waiter) {
        Operation operation = transaction.operations().find(waiter.id()).orElse(null);
        if (operation == null || (operation.state() != State.DELIVERED && operation.state() != State.PARKED)) {
            return null;
        }
        Integer status = operation.delivery().lastStatus();
        if (status == null || (operation.state() == State.PARKED && Reply.asksForACopy(status))) {
            return null;
        }
        Reply whole = waiter.held().whole();
        if (whole != null && whole.status() == status) {
            return whole;
        }
        Reply kept =
                KeptAnswer.of(transaction, operation, status, visit.content().url());
        boolean brokeOff = waiter.held().outcome() != null;
        return brokeOff ? kept.withoutBody() : kept;
    }
}
