package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.store.files.Folder;
import outbox.support.Disk;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.util.Labels;
import outbox.util.Limits;
import outbox.util.Numbers;

/**
 * Faults on real processes: Torture [KILLS [CUTS [FILLS [FLIPS [FREEZES]]]]]. It fails unless nothing acknowledged is
 * lost or reordered.
 */
public final class Torture {
    private static final List<String> KINDS = List.of("single", "batched");
    private static final int CONTROL_CUTS = 5;
    private static final int STORES_AT_ONCE = 4;

    private final Path directory;
    private final Random random = new Random();
    private final AtomicBoolean failed = new AtomicBoolean();

    private Torture(Path directory) {
        this.directory = directory;
    }

    public static void main(String[] arguments) throws IOException {
        int[] counts = {1000, 100, 20, 5000, 20};
        for (int i = 0; i < arguments.length; i++) {
            counts[i] = Integer.parseInt(arguments[i]);
        }
        boolean sound;
        try (Scratch scratch = Scratch.create()) {
            Torture torture = new Torture(scratch.path());
            System.out.println("| Trial | Acknowledged | Delivered | Lost | Reordered | Repeated under its"
                    + " key | Applied twice | Key with two bodies |");
            System.out.println("|---|---|---|---|---|---|---|---|");
            // They mostly wait, so they go on beside the rest.
            CompletableFuture<Void> freezes = torture.freezes(counts[4]);
            torture.kills(counts[0]);
            if (Disk.mayMount(scratch.path())) {
                torture.cuts(counts[1], true);
                torture.cuts(Math.min(counts[1], CONTROL_CUTS), false);
                torture.fills(counts[2]);
            } else {
                System.out.println("Power cuts and full disks were not tried: they need the right to mount.");
            }
            freezes.join();
            torture.flips(counts[3]);
            sound = !torture.failed.get();
        }
        System.exit(sound ? 0 : 1);
    }

    private void kills(int count) throws IOException {
        if (count == 0) {
            return;
        }
        try (Receiver receiver = new Receiver()) {
            Launcher outbox = new Launcher(Files.createDirectory(directory.resolve("kills")));
            Feeders feeders = new Feeders(outbox, receiver);
            for (int killed = 0; killed < count; ) {
                killed += round(outbox, receiver, Optional.of(feeders), () -> {});
            }
            finish(outbox, receiver, count + " kills or more");
            List<String> files = Scratch.names(outbox.store);
            if (!List.of(
                            "outbox.db",
                            "outbox.locks",
                            "outbox.3.locks",
                            "outbox.reserve",
                            "outbox.sock",
                            "outbox.s~",
                            "outbox.toml",
                            "outbox.toml.good.gz",
                            "outbox.audited",
                            "outbox.ran",
                            "outbox.reminded",
                            "outbox.reported",
                            "outbox.watching",
                            "bodies")
                    .containsAll(files)) {
                System.out.println("The kills left litter or damage: " + files);
                failed.set(true);
            }
        }
    }

    /** @param syncs false for the control, in which strace makes every sync do nothing */
    private void cuts(int count, boolean syncs) throws IOException {
        if (count == 0) {
            return;
        }
        try (Receiver receiver = new Receiver();
                Disk disk = Disk.ext4(directory, "256M")) {
            Launcher outbox = new Launcher(disk.path);
            Feeders feeders = new Feeders(outbox, receiver);
            Programs.run("sync", "-f", disk.path).ok();
            if (!syncs) {
                outbox.tamperWithSyncs("retval=0", Path.of("/dev/null"));
            }
            for (int cut = 0; cut < count; cut++) {
                // The feeders' own syncs flush the journal, and could hide a sync that outbox lacks.
                boolean feeds = syncs && cut % 2 == 0;
                int before = receiver.acknowledged();
                round(outbox, receiver, feeds ? Optional.of(feeders) : Optional.empty(), () -> {
                    // The control must have something to lose, however slowly its processes start.
                    Driver.until(() -> syncs || receiver.acknowledged() > before + 10);
                    Server.pause(Duration.ofMillis(200 + random.nextInt(900)));
                    disk.cutPower(() -> receiver.setPowered(false));
                });
                disk.reboot();
                receiver.setPowered(true);
            }
            if (syncs) {
                outbox.configure(feeders.config());
                finish(outbox, receiver, count + " power cuts");
                require(outbox.call("status", "--check").code() == 0);
            } else {
                outbox.call("run", "--drain");
                System.out.println(receiver.row("Control: " + count + " power cuts without syncs"));
                require(receiver.lost() > 0);
            }
        }
    }

    private void fills(int count) throws IOException {
        if (count == 0) {
            return;
        }
        try (Receiver receiver = new Receiver();
                Disk disk = Disk.ext4(directory, "48M")) {
            Launcher outbox = new Launcher(disk.path);
            Feeders feeders = new Feeders(outbox, receiver);
            for (int fill = 0; fill < count; fill++) {
                for (String kind : KINDS) {
                    List<Long> numbers =
                            Stream.generate(receiver::next).limit(1000).toList();
                    outbox.enqueueLines(
                            numbers.stream()
                                    .map(number -> Receiver.event(kind, number))
                                    .toList(),
                            "--kind",
                            kind);
                    numbers.forEach(receiver::acknowledge);
                }
                // The disk fills while work goes on, and that work is then killed.
                round(outbox, receiver, Optional.of(feeders), disk::fill);
                disk.fill();
                outbox.call("enqueue", "--kind", "single", "-d", "refused").expect(74);
                // What is stored drains. The exit is 75 if input is left at a source, where it waits for room.
                Result drained = outbox.call("run", "--drain");
                require((drained.code() == 0 || drained.code() == 75)
                        && drained.out().endsWith(" 0 waiting\n"));
                disk.unfill();
            }
            finish(outbox, receiver, count + " full disks");
        }
    }

    private void flips(int count) throws IOException {
        try (Flips flips = new Flips(Files.createDirectory(directory.resolve("flips")))) {
            Map<Flips.Harm, Integer> harms = flips.strike(1, count);
            System.out.println("\n%,d flipped bits and zeroed pages: ".formatted(count)
                    + Stream.of(Flips.Harm.values())
                            .map(harm -> harms.getOrDefault(harm, 0) + " "
                                    + Labels.of(harm).replace('_', ' '))
                            .collect(Collectors.joining(", ")));
            require(harms.isEmpty());
        }
    }

    /** Each freeze stops one process for longer than any wait for a lock. A few stores go through that at once. */
    private CompletableFuture<Void> freezes(int count) throws IOException {
        List<CompletableFuture<Void>> stores = new ArrayList<>();
        for (int store = 0; store < Math.min(count, STORES_AT_ONCE); store++) {
            Launcher outbox = new Launcher(Files.createDirectory(directory.resolve("freezes-" + store)));
            int share = (count + STORES_AT_ONCE - 1 - store) / STORES_AT_ONCE;
            stores.add(CompletableFuture.runAsync(() -> freeze(outbox, share), Server::background));
        }
        return stores.stream().reduce(CompletableFuture.completedFuture(null), CompletableFuture::allOf);
    }

    private void freeze(Launcher outbox, int count) {
        try (Receiver receiver = new Receiver()) {
            outbox.configure(receiver.config());
            try (Programs.Daemon runner = outbox.start("run", "--watch", "--listen")) {
                String kind = kind();
                Server.background(() -> useSocket(outbox, receiver, kind, runner));
                for (int i = 0; i < count; i++) {
                    Producer lines = new Producer(outbox, receiver, kind(), "lines", true);
                    Server.pause(Duration.ofMillis(3000 + random.nextInt(500)));
                    long victim = random.nextBoolean() ? runner.process().pid() : lines.pid();
                    Programs.run("sh", "-c", "kill -STOP " + victim).ok();
                    Server.pause(Limits.LOCK_WAIT.plusSeconds(3));
                    Programs.run("sh", "-c", "kill -CONT " + victim).ok();
                    Server.pause(Duration.ofMillis(500));
                    lines.kill();

                    // It must be this same runner that goes on.
                    long number = receiver.next();
                    outbox.enqueue("--kind", "single", "--json", Receiver.event("after", number));
                    receiver.acknowledge(number);
                    Driver.until(() -> receiver.has(number));
                }
            }
            finish(outbox, receiver, Numbers.count(count, "freeze"));
        }
    }

    /**
     * Starts a runner, four producers and the feeders, lets the fault strike, and kills each at a random moment.
     * Returns how many it killed.
     */
    private int round(Launcher outbox, Receiver receiver, Optional<Feeders> feeders, Runnable fault) {
        Optional<Runnable> stopFeeders = feeders.map(Feeders::start);
        boolean resident = random.nextBoolean();
        Programs.Daemon runner =
                outbox.start("run", resident ? List.of("--watch", "--listen") : List.of("--now", "--drain"));
        Producer single = new Producer(outbox, receiver, kind(), "one", false);
        Producer lines = new Producer(outbox, receiver, kind(), "lines", true);
        Workflows workflows = new Workflows(outbox, receiver);
        String socketKind = kind();
        CompletableFuture<Void> client =
                CompletableFuture.runAsync(() -> useSocket(outbox, receiver, socketKind, runner), Server::background);
        fault.run();
        List<BooleanSupplier> victims = new ArrayList<>(List.of(single::kill, lines::kill, workflows::kill, () -> {
            runner.kill();
            return runner.exitCode() == 128 + 9;
        }));
        Collections.shuffle(victims, random);
        int killed = 0;
        for (BooleanSupplier victim : victims) {
            Server.pause(Duration.ofMillis(50 + random.nextInt(350)));
            killed += victim.getAsBoolean() ? 1 : 0;
        }
        client.join();
        stopFeeders.ifPresent(Runnable::run);
        return killed;
    }

    private static void useSocket(Launcher outbox, Receiver receiver, String kind, Programs.Daemon runner) {
        while (runner.process().isAlive()) {
            long number = receiver.next();
            try {
                if (LocalClient.post(
                                outbox.store,
                                "/" + kind,
                                Receiver.event(kind + "/socket", number),
                                "Outbox-Group: socket")
                        .startsWith("HTTP/1.1 202")) {
                    receiver.acknowledge(number);
                }
            } catch (IOException notListening) {
                Server.pause(Duration.ofMillis(20));
            }
            Server.pause(Duration.ofMillis(2));
        }
    }

    private void finish(Launcher outbox, Receiver receiver, String trial) {
        Workflows.movesLeft(outbox).forEach(move -> outbox.call(move).ok());
        outbox.call("run", "--drain").ok();
        List<String> orphans = new Folder(outbox.store).namesStartingWith("bodies/");
        Result verified = outbox.call("recover", "--verify").ok();
        System.out.println(receiver.row(trial));
        if (!receiver.isSound()) {
            System.out.println(receiver.faults() + "\n" + outbox.call("log").out());
        }
        require(receiver.isSound() && orphans.isEmpty() && !verified.err().contains("damaged"));
    }

    private void require(boolean holds) {
        failed.compareAndSet(false, !holds);
    }

    private String kind() {
        return KINDS.get(random.nextInt(KINDS.size()));
    }
}
