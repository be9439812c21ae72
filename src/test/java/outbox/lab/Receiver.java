package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.support.Server;
import outbox.support.TusMock;

/** Counts what a server that honours keys would have applied, against what outbox acknowledged. */
final class Receiver implements AutoCloseable {
    private static final Pattern EVENT = Pattern.compile("\"lane\":\"([^\"]+)\",\"n\":(\\d+)[,}]");

    final Server server = new Server().forgetful().answer(this::answer).start();

    /** Never started, so it refuses every connection. */
    private final Server deadAddress = new Server();

    private final TusMock tus = new TusMock(this::apply);
    private final AtomicLong numbers = new AtomicLong();
    private final Set<Long> acknowledged = new HashSet<>();
    private final Set<Long> delivered = new HashSet<>();
    private final Map<String, Long> checksums = new HashMap<>();
    private final Map<String, Long> newest = new HashMap<>();
    private final List<String> faults = new ArrayList<>();
    private boolean powered = true;
    private long reordered;
    private long repeated;
    private long doubled;
    private long changed;
    private long reports;

    /** Higher than every number before it. */
    long next() {
        return numbers.incrementAndGet();
    }

    static String event(String lane, long number) {
        return "{\"lane\":\"" + lane + "\",\"n\":" + number + "}";
    }

    /** The kinds "single", "batched" and "tus", and reports. All but "tus" have a dead first address. */
    String config() {
        return """
                report = { kind = "office", every = "200ms" }
                [defaults]
                url = ["%1$s", "%2$s"]
                timeout = "300ms"
                lease = "350ms"
                backoff = "10ms"
                max_backoff = "50ms"
                max_attempts = 1000000
                [kinds.single]
                [kinds.batched]
                batch = { size = 7, interval = "20ms" }
                [kinds.office]
                url = ["%1$s/reports", "%2$s/reports"]
                [kinds.tus]
                url = "%2$s/files"
                upload = "tus"
                """.formatted(deadAddress.url(), server.url());
    }

    /**
     * A device without power says nothing. Our processes outlive the cut, and a sync that races with it can report
     * success for data that is then lost, so what they print or send from then on must not count.
     */
    synchronized void setPowered(boolean on) {
        if (on) {
            server.closeConnections();
        }
        powered = on;
    }

    synchronized void acknowledge(long number) {
        if (powered) {
            acknowledged.add(number);
        }
    }

    synchronized int acknowledged() {
        return acknowledged.size();
    }

    synchronized boolean has(long number) {
        return delivered.contains(number);
    }

    synchronized long lost() {
        return acknowledged.stream()
                .filter(number -> !delivered.contains(number))
                .count();
    }

    synchronized boolean isSound() {
        return !acknowledged.isEmpty() && reports > 0 && lost() + reordered + doubled + changed == 0;
    }

    /** The lane and number of each that was applied twice, or out of order. */
    synchronized List<String> faults() {
        return List.copyOf(faults);
    }

    synchronized String row(String trial) {
        return "| %s | %,d | %,d | %,d | %d | %d | %d | %d |"
                .formatted(trial, acknowledged.size(), delivered.size(), lost(), reordered, repeated, doubled, changed);
    }

    @Override
    public void close() {
        server.close();
        deadAddress.close();
    }

    private synchronized Server.Reply answer(Server.Seen request) {
        if (!powered) {
            return Server.DROP;
        }
        // If it said 200 to every path, it would be taken for a sinkhole whenever its first reply had been JSON.
        if (request.target().startsWith("/outbox-portal-check")) {
            return Server.status(404);
        }
        if (request.target().startsWith("/files")) {
            return tus.answer(request);
        }
        reports += request.target().startsWith("/reports") ? 1 : 0;
        Server.Reply echo = request.text().contains("\"parents\"") ? Server.reply(200, request.text()) : Server.OK;
        Long earlier = checksums.putIfAbsent(request.key(), request.body().checksum());
        if (earlier != null) {
            repeated++;
            changed += earlier == request.body().checksum() ? 0 : 1;
            return echo;
        }
        apply(request.body());
        return echo;
    }

    private void apply(Body body) {
        String text = new String(body.bytes(), UTF_8);
        // A follower must have its parent's number, by way of the reply.
        changed += text.contains("\"bound\"") && !text.matches(".*\"parent\":(\\d+),\"bound\":\\1}") ? 1 : 0;
        EVENT.matcher(text).results().forEach(event -> {
            long number = Long.parseLong(event.group(2));
            if (!delivered.add(number)) {
                doubled++;
                faults.add(event.group(1) + " " + number + " twice");
            }
            long last = newest.merge(event.group(1), number, Math::max);
            if (last != number) {
                reordered++;
                faults.add(event.group(1) + " " + number + " after " + last);
            }
        });
    }
}
