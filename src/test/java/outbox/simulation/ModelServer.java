package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import outbox.body.Body;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.runner.Claim;
import outbox.transport.Request;

/** A server that honours keys, behind a network that does everything wrong. */
final class ModelServer {
    static final String POISON = "poison";

    private record Work(Duration at, Request request) {}

    private record Reply(Duration at, Claim.Finished finished) {}

    final ModelUploads uploads = new ModelUploads();

    private final Fault fault;
    private final Random random;
    private final SimulatedClock clock;
    private final Ledger ledger;
    private final Predicate<String> strict;
    private final List<Work> working = new ArrayList<>();
    private final List<Reply> replies = new ArrayList<>();

    boolean offline;
    boolean reliable;
    boolean acceptsPoison;

    ModelServer(World world, Ledger ledger, Predicate<String> strict) {
        fault = world.fault();
        random = world.random();
        clock = world.clock();
        this.ledger = ledger;
        this.strict = strict;
    }

    void receive(Claim claim) {
        Request request = claim.request();
        ledger.sent(request, fault.key(request));
        Ledger.check(
                working.stream().noneMatch(work -> work.request.lane().equals(request.lane())),
                "promise 4: a request left while the server was still working on its lane");
        Duration soon = within(request.timeout());
        boolean inPieces = ModelUploads.takes(request);
        boolean completes = !inPieces || uploads.isLast(request);
        boolean poisoned = completes
                && !acceptsPoison
                && new String(request.content().bodyOrEmpty().bytes(), UTF_8).contains(POISON)
                && !ledger.knows(fault.key(request));
        int luck = offline ? 0 : reliable ? 99 : random.nextInt(16);
        Duration applyAt = null;
        Duration replyAt = soon;
        Outcome outcome;
        switch (luck) {
            case 0 -> outcome = Trouble.SILENCE.outcome();
            case 1 ->
                outcome = Trouble.answer(Outcome.Type.UNAVAILABLE, 429, random.nextInt(90), Outcome.Mark.THROTTLED);
            case 2 -> outcome = Trouble.UNAVAILABLE.outcome();
            case 3 -> outcome = Trouble.QUOTA.outcome();
            case 4 -> outcome = Trouble.SINKHOLE.outcome();
            case 5, 6 -> {
                outcome = Outcome.broken("the reply was lost");
                applyAt = random.nextBoolean() ? soon : null;
            }
            case 7 -> {
                outcome = Outcome.timedOut("no reply");
                replyAt = clock.uptime().plus(request.timeout());
                // It goes on working after we have given up, for as long as a lease allows.
                applyAt = within(request.timeout()).plus(request.timeout());
            }
            default -> {
                outcome = poisoned ? Trouble.BAD_BODY.outcome() : Trouble.SUCCESS;
                applyAt = soon;
            }
        }
        if (outcome.type() != Outcome.Type.DONE && !outcome.is(Outcome.Mark.SILENT)) {
            ledger.passable.addAll(Ledger.numbersIn(request.content().bodyOrEmpty()));
        }
        if (outcome.type() == Outcome.Type.DONE && completes) {
            outcome = outcome.keeping(ledger.answer(request, random.nextInt(1_000_000)));
        }
        if (inPieces) {
            outcome = uploads.attempt(request, outcome, applyAt != null);
        } else if (ModelUploads.isAbort(request.content())) {
            uploads.abort(request.content());
        }
        if (applyAt != null && completes && !poisoned) {
            working.add(new Work(applyAt, asReceived(request)));
        }
        replies.add(new Reply(replyAt, new Claim.Finished(claim, fault.outcome(outcome))));
    }

    /** Does the work that is due, and returns the replies that have arrived. */
    List<Claim.Finished> arrivals() {
        work(clock.uptime());
        List<Reply> due = replies.stream()
                .filter(reply -> reply.at.compareTo(clock.uptime()) <= 0)
                .toList();
        replies.removeAll(due);
        return due.stream().map(Reply::finished).toList();
    }

    /** The next moment at which a reply arrives. */
    Optional<Duration> nextReply() {
        return replies.stream().map(Reply::at).min(Comparator.naturalOrder());
    }

    List<Request> awaited() {
        return replies.stream().map(reply -> reply.finished.claim().request()).toList();
    }

    /** The runner died, and the server goes on working. */
    void loseReplies() {
        replies.clear();
    }

    /** Before a lease is cut short, which the promises allow only once the server is done. */
    void finishWork() {
        work(Duration.ofDays(100_000));
    }

    private void work(Duration until) {
        List<Work> due = working.stream()
                .filter(work -> work.at.compareTo(until) <= 0)
                .sorted(Comparator.comparing(Work::at))
                .toList();
        working.removeAll(due);
        due.forEach(work -> ledger.apply(
                work.request,
                fault.key(work.request),
                strict.test(work.request.lane().kind())));
    }

    /** The server has its own copy of the body, while the store may remove its file. */
    private static Request asReceived(Request request) {
        Body body = request.content().body();
        Content content = request.content().withBody(body == null ? null : Body.of(body.bytes()));
        return new Request(request.identity(), content, request.past(), request.terms(), request.replySinks());
    }

    private Duration within(Duration most) {
        return clock.uptime().plusMillis(1 + random.nextInt(random.nextBoolean() ? 200 : (int) most.toMillis() - 1));
    }

    /** The runner ends its requests, and the server goes on working. */
    void abort() {
        replies.replaceAll(reply ->
                new Reply(clock.uptime(), new Claim.Finished(reply.finished.claim(), Outcome.timedOut("aborted"))));
    }
}
