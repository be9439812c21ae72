package outbox.simulation;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.admin.Queries;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.runner.Plan;
import outbox.store.Store;
import outbox.util.Durations;

/**
 * A followed log and a camera's spool, in a queue that is often full. A look may be killed on either side of its
 * commit, and the logger may act in the middle of one.
 */
final class Sources implements Feed, Collecting.Interruptions {
    private interface FileWork {
        void run() throws IOException;
    }

    /** Beyond {@code settle}: a look to find a file, its glance, a wait for its writer, and a look to take it. */
    private static final Duration TIME_TO_TAKE = Duration.ofSeconds(5);

    private final World world;
    private final String logKind;
    private final String cameraKind;
    private final Duration settle;
    private final InputLedger ledger;
    private final FileTimes times;
    private final RotatedLog log;
    private final Camera camera;

    private @Nullable Collecting run;
    private boolean isFinished;

    /** These three are about the look that is under way. */
    private boolean isLooking;

    private boolean nothingWaited;
    private boolean logChanged;

    Sources(World world, Ledger deliveries, String logKind, String cameraKind) {
        this.world = world;
        this.logKind = logKind;
        this.cameraKind = cameraKind;
        settle = Duration.ofSeconds(world.anyOf(List.of(0, 2, 30)));
        ledger = new InputLedger(world, deliveries);
        times = new FileTimes(world.clock());
        // The store holds these paths, so their length must not vary with the name of a temporary directory.
        Path home = world.directory()
                .resolve(
                        "x".repeat(Math.max(1, 80 - world.directory().toString().length())));
        try {
            log = new RotatedLog(world, home.resolve("logs"), times, ledger);
            camera = new Camera(world, home.resolve("camera"), times, ledger);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String config(String toml) {
        String follow = "follow = '" + log.live + world.anyOf(List.of("", "*")) + "'\n";
        String spool = "spool = { path = '%s', settle = '%ds' }\n".formatted(camera.folder, settle.toSeconds());
        String withLog = Configs.withKeys(toml, logKind, follow + anyCap("8KiB"));
        String withBoth = Configs.withKeys(withLog, cameraKind, spool + anyCap("40KiB"));
        return (world.oneIn(2) ? "max_size = '256KiB'\n" : "") + withBoth;
    }

    @Override
    public void produce() {
        for (int acts = world.between(1, 3); acts > 0; acts--) {
            perform(log::act);
        }
        if (world.oneIn(3)) {
            perform(camera::act);
        }
    }

    @Override
    public void noteClockJump() {
        ledger.noteClockJump();
    }

    @Override
    public void beginRun(Store store, Supplier<StoreConfig> config, Plan plan) {
        // A call that sends its own operation collects nothing.
        if (plan.target() == null) {
            run = new Collecting(world, store, config, plan, this);
        }
    }

    @Override
    public boolean collectIfDue() {
        if (run == null || nextLook().filter(world.clock()::hasReached).isEmpty()) {
            return true;
        }
        nothingWaited = Queries.waiting(run.store, Set.of()) == 0;
        logChanged = false;
        isLooking = true;
        boolean survives = true;
        boolean hasLeftInput = true;
        try {
            hasLeftInput = run.collect();
        } catch (Collecting.Killed e) {
            survives = false;
        }
        isLooking = false;
        // A kill may come between a commit and the word of it.
        ledger.checkStored(run.store, nothingWaited);
        ledger.checkNoFileLeftUnstored();
        if (!hasLeftInput) {
            checkNothingWaits(run);
        }
        return survives;
    }

    @Override
    public void midway() {
        if (!isLooking || isFinished) {
            return;
        }
        if (world.oneIn(30)) {
            logChanged = true;
            for (int acts = world.between(1, 4); acts > 0; acts--) {
                perform(log::act);
            }
        }
        dieOnceIn(60);
    }

    @Override
    public void afterCommit() {
        ledger.checkStored(requireNonNull(run).store, nothingWaited);
        dieOnceIn(6);
    }

    @Override
    public Optional<Duration> nextLook() {
        return run == null ? Optional.empty() : run.nextLook();
    }

    @Override
    public void hear(Event event) {
        if (run != null) {
            run.hear(event);
        }
    }

    @Override
    public boolean needsAnotherRound() {
        return run != null && run.needsAnotherRound();
    }

    @Override
    public void endRun() {
        if (run != null) {
            Collecting ended = run;
            run = null;
            ended.close();
        }
    }

    @Override
    public void finish() {
        isFinished = true;
        perform(log::finish);
        perform(camera::finish);
        Duration untilLatest = Duration.between(world.clock().now(), times.latest());
        world.clock()
                .advance(Durations.longer(untilLatest, Duration.ZERO)
                        .plus(settle)
                        .plusSeconds(1)
                        .truncatedTo(ChronoUnit.SECONDS));
    }

    @Override
    public boolean hasInput() {
        return ledger.hasInput();
    }

    @Override
    public void checkLog(Store store) {
        ledger.checkLog(store);
    }

    @Override
    public String toString() {
        return log + ", settle " + Durations.format(settle);
    }

    @Override
    public void close() {
        perform(log::close);
        perform(camera::close);
    }

    private String anyCap(String size) {
        String cap =
                world.anyOf(List.of("", "max_pending = " + world.between(1, 12) + "\n", "max_size = '" + size + "'\n"));
        // Input that can wait must push nothing out, whatever this says.
        return cap.isEmpty() || world.oneIn(2) ? cap : cap + "overflow = 'drop-oldest'\n";
    }

    private void checkNothingWaits(Collecting looked) {
        if (!logChanged) {
            ledger.checkNoLineWaits();
        }
        Duration longAgo = world.clock().uptime().minus(settle).minus(TIME_TO_TAKE);
        if (looked.isResident() && looked.began.compareTo(longAgo) <= 0) {
            ledger.checkNoFileWaitsSince(longAgo);
        }
    }

    private void dieOnceIn(int times) {
        if (!isFinished && world.oneIn(times)) {
            throw new Collecting.Killed();
        }
    }

    /** The product would take an {@link UncheckedIOException} in the middle of a look for its own. */
    private static void perform(FileWork work) {
        try {
            work.run();
        } catch (IOException e) {
            throw new AssertionError("the logger or the camera failed: " + e, e);
        }
    }
}
