package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import outbox.admin.Queries;
import outbox.body.Body;
import outbox.log.Entry;
import outbox.log.Log;
import outbox.log.Topic;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.store.Store;

/**
 * The promises of a followed file and a spool, up to the commit that stores a line or a file. From there on it is an
 * operation like any other, and the {@link Ledger} takes over.
 */
final class InputLedger {
    /**
     * @param since the uptime at which it became whole
     * @param cameWhole it was written under another name
     */
    private record WaitingFile(Path path, String text, Duration since, boolean cameWhole) {}

    private final World world;
    private final Ledger ledger;

    /** What is whole and not stored yet, by number. */
    private final NavigableMap<Integer, String> lines = new TreeMap<>();

    private final NavigableMap<Integer, WaitingFile> files = new TreeMap<>();

    /** Files that may take longer to settle than later ones: those written in place, or across a jump of the clock. */
    private final Set<Integer> slowToSettle = new HashSet<>();

    private final Set<Path> usedPaths = new HashSet<>();
    private int numbers;
    private long lastId;
    private boolean hasStoredALine;

    InputLedger(World world, Ledger ledger) {
        this.world = world;
        this.ledger = ledger;
    }

    /** For a line or a file. It has the next number, and the server rejects some. */
    String newText(int padding) {
        String note = world.oneIn(25) ? ModelServer.POISON : "";
        return "{\"n\":" + numbers++ + ",\"note\":\"" + note + "\",\"padding\":\"" + "x".repeat(padding) + "\"}";
    }

    void lineIsWhole(String line) {
        lines.put(numberIn(line), line);
    }

    void fileIsWhole(Path path, String text, boolean cameWhole) {
        files.put(numberIn(text), new WaitingFile(path, text, world.clock().uptime(), cameWhole));
        usedPaths.add(path);
        if (!cameWhole) {
            slowToSettle.add(numberIn(text));
        }
    }

    void noteClockJump() {
        slowToSettle.addAll(files.keySet());
    }

    boolean hasStoredALine() {
        return hasStoredALine;
    }

    /** A file that is stored counts until it has left its folder. */
    boolean hasInput() {
        return !lines.isEmpty() || usedPaths.stream().anyMatch(Files::exists);
    }

    /**
     * Checks the operations that are new since the last call. No runner may have had a step since their commit.
     *
     * @param smallerMayPass no delivery could have made room for a large file
     */
    void checkStored(Store store, boolean smallerMayPass) {
        for (Operation operation : store.read(
                transaction -> transaction.operations().page(Filter.of(Filter.UNFINISHED), lastId, 100_000))) {
            lastId = operation.id();
            if (operation.role() == Role.USER) {
                checkStored(operation, smallerMayPass);
            }
        }
    }

    void checkNoFileLeftUnstored() {
        files.forEach((number, file) ->
                Ledger.check(Files.exists(file.path), "file " + number + " left its folder, and is not stored"));
    }

    /** After a look that says it has left nothing behind. */
    void checkNoLineWaits() {
        Ledger.check(lines.isEmpty(), "a look with room to spare left the lines " + lines.keySet());
    }

    /**
     * Likewise, for the files that came whole by the given uptime. A file that grew in place may be found changed only
     * when its turn comes, and then settles again.
     */
    void checkNoFileWaitsSince(Duration uptime) {
        files.forEach((number, file) -> Ledger.check(
                !file.cameWhole || file.since.compareTo(uptime) > 0,
                "a resident runner with room to spare left file " + number));
    }

    /**
     * After a run that has sent all it could: the log tells of input that is held up, and of nothing else about the
     * sources.
     */
    void checkLog(Store store) {
        Log told = new Log(store, world.clock());
        for (Entry entry : told.entries()) {
            boolean isOfASource = entry.topic() == Topic.FAULT
                    && entry.detail().contains(world.directory().toString());
            boolean isFalseFault = isOfASource && !entry.detail().contains("it waits there");
            Ledger.check(entry.topic() != Topic.GAP && !isFalseFault, "a false alarm: " + entry.detail());
        }
        if (!hasInput()) {
            Ledger.check(told.faults().isEmpty(), "a fault outlasted the input that was held up");
        } else if (Queries.waiting(store, Set.of()) == 0) {
            Ledger.check(!told.faults().isEmpty(), "input is held up, and no fault says so");
        }
    }

    private void checkStored(Operation operation, boolean smallerMayPass) {
        String text = new String(operation.content().bodyOrEmpty().bytes(), UTF_8);
        String what = operation.content().method().equals("PUT") ? "file" : "line";
        Ledger.check(text.matches("\\{[^{}]*}"), "a part of a " + what + " was stored");
        int number = numberIn(text);
        Ledger.check(ledger.acknowledged.add(number), what + " " + number + " was stored twice");
        if (files.containsKey(number)) {
            checkFile(number, text, smallerMayPass);
        } else {
            checkLine(number, text);
        }
        if (operation.state() == State.PARKED) {
            ledger.passable.add(number);
        }
    }

    private void checkLine(int number, String text) {
        Ledger.check(text.equals(lines.remove(number)), "line " + number + " was stored altered, or before its end");
        Ledger.check(
                lines.headMap(number).isEmpty(),
                "line " + number + " was stored before " + lines.headMap(number).keySet());
        hasStoredALine = true;
    }

    private void checkFile(int number, String text, boolean smallerMayPass) {
        Ledger.check(text.equals(files.remove(number).text), "file " + number + " was stored altered");
        files.headMap(number).forEach((older, file) -> {
            boolean fitsBetter = smallerMayPass && text.length() < file.text.length();
            Ledger.check(
                    fitsBetter || slowToSettle.contains(older), "file " + number + " was stored before file " + older);
            ledger.passable.add(older);
        });
    }

    private static int numberIn(String text) {
        return Ledger.numbersIn(Body.of(text)).get(0);
    }
}
