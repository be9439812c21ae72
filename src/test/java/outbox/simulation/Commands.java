package outbox.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.admin.Queries;
import outbox.body.Body;
import outbox.body.Text;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.Intake;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.KeptReply;
import outbox.runner.Claim;
import outbox.runner.Plan;
import outbox.runner.RunState;
import outbox.runner.Runner;
import outbox.runner.WhenQuestion;
import outbox.store.Store;
import outbox.transport.Request;

/**
 * A kind with {@code on_reply} and {@code when}, through crashes. Each delivery's reply must reach the command, in
 * order, and nothing may leave without a recent yes.
 */
final class Commands implements Story.Run {
    private static final int EVENTS = 200;
    private static final Duration ANSWER_LASTS = Duration.ofSeconds(30);

    private final World world;
    private final SimulatedClock clock;
    private final StoreConfig config;
    private final Store store;
    private final Store.RunnerLock lock;

    private final List<Claim> inFlight = new ArrayList<>();
    private final List<WhenQuestion> asked = new ArrayList<>();
    private final List<String> delivered = new ArrayList<>();
    private final List<String> heard = new ArrayList<>();

    private @Nullable Runner runner;

    /** An uptime: when this runner last got an answer. */
    private @Nullable Duration answeredAt;

    private boolean saidYes;
    private boolean onWifi;
    private boolean reliable;
    private int enqueued;
    private int arrived;

    Commands(World world) {
        this.world = world;
        clock = world.clock();
        StoreConfig read = world.config("""
                [kinds.api]
                url = "http://a.test"
                max_backoff = "20s"
                on_reply = ["hook"]
                when = ["on-wifi"]
                """ + (world.oneIn(2) ? "batch = { size = 3, interval = '5s' }" : ""));
        config = read;
        store = world.open(world.directory().resolve("store"), () -> read);
        lock = store.becomeRunner();
    }

    @Override
    public void play() {
        for (int i = 0; i < EVENTS; i++) {
            event();
        }
        reliable = true;
        onWifi = true;
        for (int steps = 0; Queries.waiting(store, Set.of()) > 0; steps++) {
            Ledger.check(steps < 2000, "the queue stalled");
            step();
        }
        Ledger.check(arrived == enqueued, "an operation was not delivered");
        Ledger.check(heard.equals(delivered), "the command heard " + heard + " of " + delivered);
    }

    @Override
    public String toString() {
        return config.of("api").batching() == null ? "single" : "batched";
    }

    @Override
    public void close() {
        lock.close();
        store.close();
    }

    private void event() {
        int dice = world.between(0, 99);
        if (dice < 15) {
            Content content = new Content("POST", "", Headers.NONE, null);
            EnqueueOptions options = EnqueueOptions.of(config, "api", "g" + world.between(1, 2), content, null);
            new Intake(store, clock, world.random())
                    .admit(options.asJson(true).draft(Device.body(++enqueued)), config, null);
        } else if (dice < 22) {
            onWifi = !world.oneIn(3);
        } else if (dice < 26) {
            endRun();
        } else {
            step();
        }
    }

    private void step() {
        if (runner == null) {
            Plan plan = Plan.of(world.anyOf(List.of(Plan.Mode.values())));
            runner = new Runner(store, () -> config, plan, clock, world.random(), this::observe);
        }
        for (WhenQuestion question : asked) {
            saidYes = onWifi;
            answeredAt = clock.uptime();
            runner.hear(question, exit(onWifi ? 0 : 1));
        }
        asked.clear();
        List<Claim.Finished> finished = inFlight.stream()
                .map(claim -> new Claim.Finished(claim, answer(claim)))
                .toList();
        inFlight.clear();
        if (!reliable && world.oneIn(25)) {
            // The attempts were made, and are never recorded.
            endRun();
            return;
        }
        RunState state = runner.step(finished);
        state.claims().forEach(this::leave);
        asked.addAll(runner.takeQuestions());
        Ledger.check(asked.isEmpty() || !hasRecentAnswer(), "when was asked twice within 30 s");
        if (state.phase() == RunState.Phase.OVER) {
            endRun();
        }
        clock.advance(Duration.ofMillis(world.between(1, 9000)));
    }

    private void leave(Claim claim) {
        if (claim.operation().role() == Role.USER) {
            Ledger.check(saidYes && hasRecentAnswer(), "a request left without a recent yes");
        }
        inFlight.add(claim);
    }

    private boolean hasRecentAnswer() {
        return answeredAt != null && !clock.hasReached(answeredAt.plus(ANSWER_LASTS));
    }

    private Outcome answer(Claim claim) {
        Request request = claim.request();
        boolean fails = !reliable && world.oneIn(4);
        if (claim.operation().role() == Role.USER) {
            KeptReply reply = KeptReply.of(Map.of(), Body.of(request.key()), null);
            return fails
                    ? Outcome.unreachable("no route")
                    : Outcome.of(Outcome.Type.DONE, "200").withStatus(200).keeping(reply);
        }
        if (fails) {
            return exit(1);
        }
        String reply = Text.of(request.content().bodyOrEmpty().bytes());
        boolean repeat = !heard.isEmpty() && heard.get(heard.size() - 1).equals(reply);
        if (!repeat) {
            heard.add(reply);
        }
        return exit(0);
    }

    private static Outcome exit(int code) {
        return Outcome.of(code == 0 ? Outcome.Type.DONE : Outcome.Type.RETRY, "exit " + code)
                .withStatus(code);
    }

    private void observe(Event event) {
        if (event instanceof Event.Delivered done && done.operation().role() == Role.USER) {
            delivered.add(done.operation().sentKey());
            arrived += done.count();
        }
    }

    /** By a crash, unless the run was over. */
    private void endRun() {
        runner = null;
        answeredAt = null;
        inFlight.clear();
        asked.clear();
    }
}
