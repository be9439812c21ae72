package outbox.lab;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import outbox.body.Text;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.tables.Schema;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.Stores;

/**
 * Strikes copies of a store that a killed process left, each with one flipped bit or one zeroed page, and then uses
 * each as cron would. A seed replays a strike.
 */
public final class Flips implements AutoCloseable {
    public enum Harm {
        ALTERED,
        LOST_IN_SILENCE,
        ID_REUSED,
        STUCK
    }

    private static final Pattern BATCH = Pattern.compile("\\{\"events\":\\[(\\{\"n\":\\d+},?)+]}");
    private static final Pattern NUMBER = Pattern.compile("\"n\":(\\d+)");
    private static final int FRAME = Schema.PAGE_SIZE + 24;

    private final Path directory;
    private final Server server = new Server().start();
    private final Map<Path, byte[]> files = new TreeMap<>();
    private final Set<String> genuine = new HashSet<>();
    private final Set<Integer> waiting = new HashSet<>();
    private final Map<Integer, String> batchKeys = new HashMap<>();
    private int lastId;

    public Flips(Path directory) throws IOException {
        this.directory = directory;
        InProcess outbox = new InProcess(Files.createDirectory(directory.resolve("original")));
        outbox.configure("[defaults]\nurl = \"" + server.url()
                + "/in\"\n[kinds.api]\n[kinds.events]\nbatch = { size = 4, format = \"object\", field = \"events\" }");
        fill(outbox);
        outbox.call("run").ok();
        server.answer(request -> request.text().startsWith("{\"events") ? Server.DROP : Server.status(422));
        outbox.enqueue("--kind", "api", "--json", record());
        outbox.enqueueLines(List.of(record(), record(), record()), "--kind", "events", "--json");
        outbox.call("run").expect(1);
        Server.Seen batch = server.requests().stream()
                .filter(request -> numbers(request).contains(lastId))
                .findFirst()
                .orElseThrow();
        numbers(batch).forEach(number -> batchKeys.put(number, batch.key()));
        fill(outbox);
        // An open connection keeps what follows in the WAL.
        try (Store open = Stores.open(outbox.store, outbox.clock)) {
            open.create();
            fill(outbox);
            for (Path file : outbox.storedFiles()) {
                if (!file.toString().endsWith("-shm")) {
                    files.put(outbox.store.relativize(file), Files.readAllBytes(file));
                }
            }
        }
        List<Server.Seen> control = new ArrayList<>();
        server.answer(request -> {
            synchronized (control) {
                control.add(request);
            }
            return Server.OK;
        });
        outbox.call("run", "--now").ok();
        control.forEach(request -> waiting.addAll(numbers(request)));
        server.requests().forEach(request -> genuine.add(whole(request)));
        server.forgetful();
    }

    /** Prints each harm with its seed, and returns the counts. */
    public Map<Harm, Integer> strike(long firstSeed, int count) throws IOException {
        Map<Harm, Integer> counts = new EnumMap<>(Harm.class);
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            InProcess outbox = new InProcess(directory.resolve("copy"));
            String strike = copy(outbox.store, new SplittableRandom(seed));
            StringBuilder said = new StringBuilder();
            for (Harm harm : use(outbox, said)) {
                counts.merge(harm, 1, Integer::sum);
                System.out.println(
                        "seed " + seed + ", " + strike + ": " + harm + ": " + Text.shorten(said.toString(), 700));
            }
            Scratch.delete(outbox.directory);
        }
        return counts;
    }

    @Override
    public void close() {
        server.close();
    }

    private void fill(InProcess outbox) {
        outbox.enqueue("--kind", "api", "--json", record().replace("}", ",\"x\":\"" + "x".repeat(33_000) + "\"}"));
        outbox.enqueueLines(Stream.generate(this::record).limit(6).toList(), "--kind", "events", "--json");
        outbox.enqueueLines(
                Stream.generate(this::record).limit(12).toList(), "--kind", "api", "--json", "--key-field", "n");
        for (int i = 0; i < 3; i++) {
            outbox.enqueue(
                    "-X",
                    "DELETE",
                    server.url() + "/orders/" + lastId,
                    "-H",
                    "Tenant: north",
                    "--group",
                    i % 2,
                    "-d",
                    record());
        }
    }

    /** Its number is its id. */
    private String record() {
        return "{\"n\":" + ++lastId + "}";
    }

    private String copy(Path store, SplittableRandom random) throws IOException {
        Path victim = random.nextInt(10) == 0
                ? files.keySet().stream()
                        .skip(random.nextInt(files.size()))
                        .findFirst()
                        .orElseThrow()
                : Path.of(random.nextBoolean() ? Folder.DATABASE : Folder.WAL);
        byte[] struck = files.get(victim).clone();
        boolean zeroes = random.nextInt(8) == 0;
        int end = zeroes && victim.endsWith(Folder.WAL) ? beforeAnyTear(struck) : struck.length;
        int at;
        do {
            at = random.nextInt(end);
        } while (isDead(struck, at));
        if (zeroes) {
            at -= at % Schema.PAGE_SIZE;
            Arrays.fill(struck, at, Math.min(struck.length, at + Schema.PAGE_SIZE), (byte) 0);
        } else {
            struck[at] ^= (byte) (1 << random.nextInt(8));
        }
        Files.createDirectories(store.resolve("bodies"));
        Files.copy(directory.resolve("original/store/" + Folder.CONFIG), store.resolve(Folder.CONFIG));
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            Files.write(store.resolve(file.getKey()), file.getKey().equals(victim) ? struck : file.getValue());
        }
        return (zeroes ? "zeros" : "a flip") + " at " + at + " of " + victim;
    }

    /** Zeros in the last commit are just what a power cut leaves. */
    private static int beforeAnyTear(byte[] wal) {
        int frame = wal.length - 2 * FRAME;
        while (ByteBuffer.wrap(wal).getInt(frame + 4) == 0) {
            frame -= FRAME;
        }
        return (frame + FRAME) - (frame + FRAME) % Schema.PAGE_SIZE;
    }

    /** The unused middle of a page. */
    private static boolean isDead(byte[] bytes, int at) {
        return IntStream.range(Math.max(0, at - 8), Math.min(bytes.length, at + 8))
                .allMatch(near -> bytes[near] == 0);
    }

    private Set<Harm> use(InProcess outbox, StringBuilder said) {
        Set<Harm> harms = Collections.synchronizedSet(EnumSet.noneOf(Harm.class));
        Set<Integer> missing = Collections.synchronizedSet(new HashSet<>(waiting));
        missing.add(0);
        server.answer(request -> {
            if (!isGenuine(request)) {
                harms.add(Harm.ALTERED);
                said.append(Text.shorten(whole(request), 300));
            }
            numbers(request).forEach(missing::remove);
            return Server.OK;
        });
        Result enqueued = outbox.call("enqueue", "--kind", "api", "--group", "new", "--json", "{\"n\":0}");
        said.append(enqueued.err());
        if (enqueued.code() == 0 && enqueued.id() <= lastId) {
            harms.add(Harm.ID_REUSED);
        }
        Result run = enqueued;
        for (int days = 0; days < 3 && (days == 0 || run.code() != 0); days++) {
            outbox.clock.advance(Duration.ofDays(1));
            run = outbox.call("run", "--quiet");
            said.append(run.all());
        }
        Result check = outbox.call("status", "--check");
        said.append(check.all());
        if (enqueued.code() != 0 || run.code() != 0 || check.code() > 2) {
            harms.add(Harm.STUCK);
        } else if (check.code() < 2 && missing.size() > outbox.count("parked") - 1) {
            harms.add(Harm.LOST_IN_SILENCE);
        }
        return harms;
    }

    /** A batch that was never sent may form anew. */
    private boolean isGenuine(Server.Seen request) {
        List<Integer> numbers = numbers(request);
        boolean newBatch = BATCH.matcher(request.text()).matches()
                && request.target().equals("/in")
                && numbers.stream().allMatch(number -> number <= lastId && !batchKeys.containsKey(number));
        return genuine.contains(whole(request)) || newBatch || request.text().equals("{\"n\":0}");
    }

    private static String whole(Server.Seen request) {
        Map<String, String> headers = new TreeMap<>(request.headers());
        // It tells when the request left, and is no part of what was stored.
        headers.remove("outbox-age");
        return request.method() + request.target() + headers + request.text();
    }

    private static List<Integer> numbers(Server.Seen request) {
        return NUMBER.matcher(request.text())
                .results()
                .map(found -> Integer.parseInt(found.group(1)))
                .toList();
    }
}
