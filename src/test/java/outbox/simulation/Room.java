package outbox.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.OnReply;
import outbox.intake.EnqueueOptions;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.KeptReply;
import outbox.request.Options;
import outbox.support.Disk;
import outbox.transport.Request;
import outbox.util.Failure;

/**
 * A store fills during an outage whose replies are large pages. It must stay near its limit, go on taking the data of a
 * small kind that drops its oldest, and drain once the server is back.
 */
final class Room implements Story.Run {
    private static final long MAX_SIZE = 512 << 10;

    /** Beside the empty tables: a page that is only begun in each table and index. */
    private static final long OVERHEAD = 64 << 10;

    /** The reserve takes 4 MiB of it. */
    private static final String DISK = "size=7m";

    private static final String BULK = "bulk";
    private static final String SENSOR = "sensor";
    private static final String FILES = "files";
    private static final String NOTICES = "n";

    private static final KeptReply PAGE =
            KeptReply.of(Map.of(), Body.of("<p>You have been blocked.</p>".repeat(170)), null);

    private static final List<Trouble> TROUBLES =
            List.of(Trouble.QUOTA, Trouble.QUOTA, Trouble.ERROR, Trouble.GATEWAY, Trouble.BAD_BODY, Trouble.SILENCE);

    private final World world;

    /** Null where {@code max_size} is the limit. */
    private final @Nullable Disk disk;

    private final Trouble trouble;
    private final int bodyBytes;
    private final int lanes;
    private final boolean expires;
    private final String settings;
    private final Device device;
    private final long emptySize;
    private final ModelUploads uploads = new ModelUploads();

    private final Set<Integer> undelivered = new HashSet<>();
    private final Set<Integer> mayBeDropped = new HashSet<>();
    private final Set<String> unheard = new HashSet<>();
    private long dropped;
    private boolean ill;
    private int numbers;

    private Room(World world, @Nullable Disk disk) {
        this.world = world;
        this.disk = disk;
        trouble = world.anyOf(TROUBLES);
        bodyBytes = world.anyOf(List.of(20, 200, 1500));
        lanes = world.anyOf(List.of(1, 1, 8, 1000));
        expires = world.oneIn(4);
        settings = world.anyOf(List.of(
                "",
                "",
                "keep_delivered = '1d'",
                "batch = { size = 20 }",
                "on_reply = ['hook']",
                "notify = { parked = 'n', delivered = 'n' }"));
        Path parent = disk == null ? world.directory() : disk.path;
        device = new Device(world, parent.resolve("store"), config(), Device.anyCron(world), this::answer);
        emptySize = size();
    }

    static Room underMaxSize(World world) {
        return new Room(world, null);
    }

    /** Needs the right to mount. */
    static Room onASmallDisk(World world) {
        try {
            Disk disk = Disk.tmpfs(world.directory(), DISK);
            try {
                return new Room(world, disk);
            } catch (AssertionError | RuntimeException e) {
                disk.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String config() {
        return """
                max_size = "%dKiB"
                [defaults]
                url = "http://a.test"
                [kinds.n]
                [kinds.files]
                upload = "tus"
                [kinds.sensor]
                max_size = "1KiB"
                overflow = "drop-oldest"
                %s
                [kinds.bulk]
                %s
                """.formatted(
                disk == null ? MAX_SIZE >> 10 : 1 << 20, world.oneIn(2) ? "batch = { size = 3 }" : "", settings);
    }

    @Override
    public void play() {
        // A refusal at an address that has never worked would be taken for a typo.
        for (String kind : List.of(BULK, SENSOR, FILES)) {
            offer(kind, 1);
        }
        drain();
        ill = true;
        Ledger.check(offer(FILES, 40_000), "an empty store refused an upload");
        fill();
        if (disk != null) {
            disk.fill();
        }
        for (int spells = 4; spells > 0; spells--) {
            device.pass(Duration.ofMinutes(world.between(10, 30)));
            checkSize();
            if (disk == null) {
                feedSensor();
                fill();
            }
        }
        ill = false;
        drain();
        checkNothingLost();
    }

    private void fill() {
        while (offer(BULK, bodyBytes)) {
            Ledger.check(undelivered.size() < 50_000, "the store never filled");
        }
        checkSize();
    }

    private void feedSensor() {
        for (int i = 0; i < 15; i++) {
            mayBeDropped.add(numbers);
            Ledger.check(offer(SENSOR, 80), "a small kind that drops its oldest was refused new data");
        }
    }

    /** False if there was no room. */
    private boolean offer(String kind, int padding) {
        int number = numbers++;
        EnqueueOptions options = device.options(kind, "g" + world.random().nextInt(lanes), "POST", "/in")
                .withTtl(expires && kind.equals(BULK) ? Duration.ofMinutes(20) : null);
        Body body = Body.of("{\"n\":" + number + ",\"padding\":\"" + "x".repeat(padding) + "\"}");
        try {
            dropped += device.admit(options.draft(body)).dropped();
        } catch (Failure refusal) {
            Ledger.check(refusal.type() == Failure.Type.FULL, refusal.sentence());
            return false;
        }
        undelivered.add(number);
        return true;
    }

    private void drain() {
        for (int hours = 0; waiting() > 0; hours++) {
            Ledger.check(hours < 8, "a full store did not drain: " + waiting() + " still wait");
            device.pass(Duration.ofHours(1));
            checkSize();
        }
    }

    private long waiting() {
        return device.unfinished().stream()
                .filter(operation -> operation.state() != State.PARKED)
                .count();
    }

    private void checkNothingLost() {
        Ledger.check(unheard.isEmpty(), "on_reply missed " + unheard.size() + " replies");
        for (Operation parked : device.unfinished()) {
            Reason reason = parked.delivery().parkedReason();
            Ledger.check(
                    reason == Reason.EXPIRED || trouble == Trouble.BAD_BODY,
                    "an outage parked #" + parked.id() + " as " + reason);
            undelivered.remove(People.number(parked));
        }
        Ledger.check(
                mayBeDropped.containsAll(undelivered) && undelivered.size() <= dropped,
                "a full store lost " + undelivered.size() + " operations, and owned up to " + dropped);
    }

    private void checkSize() {
        long size = size();
        Ledger.check(
                disk != null || size <= MAX_SIZE + MAX_SIZE / 10 + emptySize + OVERHEAD,
                "the store outgrew its max_size of " + (MAX_SIZE >> 10) + " KiB, to " + (size >> 10) + " KiB");
    }

    /** Of the database as it is after a checkpoint, and the large bodies. The WAL and the reserve are fixed. */
    private long size() {
        long database = device.store.read(transaction ->
                transaction.sql.number("PRAGMA page_count") * transaction.sql.number("PRAGMA page_size"));
        Path folder = device.store.folder().path();
        try (Stream<Path> files = Files.walk(folder)) {
            return database
                    + files.filter(file -> Files.isRegularFile(file) && !folder.equals(file.getParent()))
                            .mapToLong(file -> file.toFile().length())
                            .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Outcome answer(Request request) {
        if (OnReply.isKindOfCalls(request.lane().kind())) {
            unheard.remove(request.content().options().get(Options.Name.DELIVERED_KEY));
            return Outcome.of(Outcome.Type.DONE, "exit 0").withStatus(0);
        }
        if (!ill && settings.startsWith("on_reply") && request.lane().kind().equals(BULK)) {
            unheard.add(request.key());
        }
        Outcome outcome = ill ? trouble.outcome() : Trouble.SUCCESS;
        if (!outcome.is(Outcome.Mark.SILENT)) {
            outcome = outcome.keeping(PAGE);
        }
        boolean inPieces = ModelUploads.takes(request);
        boolean completes = !inPieces || uploads.isLast(request);
        if (!ill && completes && !request.lane().kind().equals(NOTICES)) {
            Ledger.numbersIn(request.content().bodyOrEmpty()).forEach(undelivered::remove);
        }
        return inPieces ? uploads.attempt(request, outcome, !ill) : outcome;
    }

    @Override
    public String toString() {
        return trouble + ", bodies of " + bodyBytes + ", " + lanes + " lanes, " + (expires ? "with a ttl, " : "")
                + (settings.isEmpty() ? "" : settings + ", ") + device;
    }

    @Override
    public void close() {
        try (disk) {
            device.close();
        }
    }
}
