package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import outbox.admin.Amendment;
import outbox.admin.BulkChange;
import outbox.admin.Changes;
import outbox.admin.Controls;
import outbox.admin.Rewrite;
import outbox.admin.Selection;
import outbox.admin.UrlChange;
import outbox.body.Body;
import outbox.chain.Chain;
import outbox.chain.Link;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.store.Store;
import outbox.support.LocalClient;
import outbox.util.Failure;

/** The scripts that enqueue and the operators who mend, on a connection of their own. None of them uses --force. */
final class People {
    private final Random random;
    private final SimulatedClock clock;
    private final Ledger ledger;

    final Set<Integer> mayBeDropped = new HashSet<>();
    final Set<String> paused = new HashSet<>();
    long dropped;

    /** An amendment may then be refused for lack of room. */
    boolean roomIsShort;

    private final Map<Long, Integer> numbersById = new TreeMap<>();
    private final List<String> kinds;
    private int nextNumber;
    private boolean intakePaused;

    People(Random random, SimulatedClock clock, Ledger ledger, List<String> kinds) {
        this.random = random;
        this.clock = clock;
        this.ledger = ledger;
        this.kinds = kinds;
    }

    /** Without outbox's own notices and aborts. */
    static List<Operation> unfinished(Store store) {
        return stored(store).stream()
                .filter(operation -> operation.role() == Role.USER)
                .toList();
    }

    static List<Operation> stored(Store store) {
        return store.read(transaction -> transaction.operations().page(Filter.of(Filter.UNFINISHED), 0, 100_000));
    }

    static int number(Operation operation) {
        return Ledger.numbersIn(operation.content().bodyOrEmpty()).get(0);
    }

    void enqueue(Store store, StoreConfig config) {
        int number = nextNumber++;
        String kind = anyKind(kinds);
        boolean put = kind.equals("writes");
        boolean replace = put && random.nextInt(4) == 0;
        String url = "http://" + (random.nextInt(8) == 0 ? "b" : "a") + ".test/" + (put ? random.nextInt(2) : "");
        String key = random.nextBoolean() ? "key-" + number : null;
        List<Long> earlier = List.copyOf(numbersById.keySet());
        long parent = earlier.isEmpty() || random.nextInt(4) > 0
                ? 0
                : earlier.get(Math.max(0, earlier.size() - 1 - random.nextInt(4)));
        boolean binds = parent != 0 && random.nextBoolean();
        Chain chain = new Chain(
                parent == 0 ? List.of() : List.of(new Link.Open(parent, binds ? "of" : "", binds ? "/id" : "")));
        EnqueueOptions template = EnqueueOptions.of(
                        config,
                        kind,
                        "g" + random.nextInt(2),
                        new Content(put ? "PUT" : "POST", url, Headers.NONE, chain.into(Options.NONE), null),
                        key)
                .asJson(true)
                .withTtl(random.nextInt(10) == 0 ? Duration.ofMinutes(2) : null)
                .replacing(replace);
        String note = random.nextInt(12) == 0 ? ModelServer.POISON : "";
        NewOperation draft = template.draft(body(number, binds ? note + "\",\"of\":\"{{of}}" : note));
        List<Operation> before = replace ? unfinished(store) : List.of();
        Intake intake = new Intake(store, clock, random);
        EnqueueResult.Stored stored;
        try {
            stored = intake.admit(draft, config, null);
        } catch (Failure refusal) {
            Failure.Type type = refusal.type();
            Ledger.check(
                    intakePaused ? type == Failure.Type.PAUSED : type == Failure.Type.FULL && kind.equals("capped"),
                    "an enqueue was refused without cause");
            return;
        }
        Ledger.check(!intakePaused, "a paused intake stored an operation");
        if (key != null && random.nextBoolean()) {
            // The script died before it saw the id, and runs again.
            Ledger.check(intake.admit(draft, config, null).id() == stored.id(), "a repeated key was stored twice");
        }
        ledger.acknowledged.add(number);
        if (parent != 0) {
            ledger.parents.put(number, numbersById.get(parent));
            ledger.passable.add(number);
        }
        numbersById.put(stored.id(), number);
        dropped += stored.dropped();
        if (kind.equals("capped")) {
            mayBeDropped.add(number);
        }
        before.stream()
                .filter(old -> old.state() == State.PENDING
                        && old.batch() == null
                        && old.id() != parent
                        && (!binds || Chain.of(old.content().options()).equals(chain))
                        && old.lane().equals(template.lane())
                        && old.content().url().equals(url))
                .forEach(old -> ledger.removed.add(number(old)));
    }

    /** Through the resident runner's socket. A client that gets no answer sends again, under the same key. */
    void post(Path store) throws IOException {
        int number = nextNumber++;
        String path = random.nextBoolean() ? "/events" : "/ledger";
        String body = new String(body(number, "").bytes(), UTF_8);
        String[] headers = {"Idempotency-Key: key-" + number, "Outbox-Group: g" + random.nextInt(2)};
        String response = LocalClient.post(store, path, body, headers);
        Ledger.check(
                response.startsWith(intakePaused ? "HTTP/1.1 403" : "HTTP/1.1 202"), "the socket answered " + response);
        Ledger.check(
                LocalClient.post(store, path, body, headers).equals(response),
                "the socket answered a repeat differently");
        if (!intakePaused) {
            ledger.acknowledged.add(number);
        }
    }

    void mend(Store store, StoreConfig config) {
        List<Operation> all = unfinished(store);
        List<Operation> parked = all.stream()
                .filter(operation -> operation.state() == State.PARKED)
                .toList();
        List<Operation> choice = parked.isEmpty() || random.nextInt(5) == 0 ? all : parked;
        if (random.nextInt(8) == 0) {
            Instant since = clock.now().minusSeconds(random.nextInt(300));
            Selection delivered = Selection.of(new Filter(
                    Set.of(State.DELIVERED), Set.of(), Set.of(), Set.of(), Set.of(), null, since, Filter.Search.NONE));
            change(store, delivered, new Changes.Retry(delivered, null, false));
            return;
        }
        if (choice.isEmpty()) {
            return;
        }
        Operation one = choice.get(random.nextInt(choice.size()));
        Selection named = new Selection(new TreeSet<>(Set.of(one.id())), Filter.of(Set.of(State.PARKED)));
        Selection everyParked = new Selection(null, Filter.of(Set.of(State.PARKED)));
        switch (random.nextInt(7)) {
            case 0 -> change(store, everyParked, new Changes.Retry(everyParked, null, false));
            case 1 -> change(store, named, new Changes.Retry(named, null, false));
            case 2 -> change(store, named, new Changes.Retry(named, random, false));
            case 3 ->
                change(
                        store,
                        named,
                        new Amendment(
                                config,
                                body(number(one), "mended"),
                                true,
                                List.of(),
                                Options.NONE,
                                UrlChange.NONE,
                                true,
                                false,
                                clock,
                                random));
            case 4 ->
                change(
                        store,
                        new Selection(null, Filter.of(Set.of(State.PENDING, State.PARKED))),
                        new Amendment(
                                config,
                                null,
                                false,
                                List.of(Header.of("X-Try", "again")),
                                Options.NONE,
                                UrlChange.NONE,
                                false,
                                false,
                                clock,
                                random));
            case 5 ->
                rewrite(
                        store,
                        config,
                        random.nextBoolean() ? named : Selection.of(Filter.of(Set.of(State.PENDING, State.PARKED))));
            default -> {
                // Their bodies may be files, which go with them.
                List<Integer> unit = all.stream()
                        .filter(other -> other.sentKey().equals(one.sentKey()))
                        .map(People::number)
                        .toList();
                if (change(store, named, new Changes.Discard(named))) {
                    ledger.removed.addAll(unit);
                }
            }
        }
    }

    /** As amend --exec with sed: most bodies come out changed, and some as they were. */
    private void rewrite(Store store, StoreConfig config, Selection selection) {
        try (Rewrite rewrite = new Rewrite(store, selection, config, false, clock, random)) {
            rewrite.prepare((operation, input, output) -> {
                String old = new String(input.bytes(), UTF_8);
                boolean mends = number(operation) % 3 > 0;
                output.write((mends
                                ? old.replace("\"note\":\"\"", "\"note\":\"piped\"")
                                        .replace(ModelServer.POISON, "piped")
                                : old)
                        .getBytes(UTF_8));
            });
            rewrite.apply(false, operation -> {});
        } catch (Failure e) {
            checkRefusal(e);
        }
    }

    /** False if there are none. It leaves outbox's own notices alone. */
    boolean discardParked(Store store) {
        NavigableSet<Long> ids = new TreeSet<>();
        for (Operation operation : unfinished(store)) {
            if (operation.state() == State.PARKED) {
                ids.add(operation.id());
                ledger.removed.add(number(operation));
            }
        }
        Selection named = new Selection(ids, Filter.of(Set.of(State.PARKED)));
        return !ids.isEmpty() && change(store, named, new Changes.Discard(named));
    }

    void togglePause(Store store) {
        if (!paused.isEmpty()) {
            resume(store);
            return;
        }
        String kind = random.nextBoolean() ? null : anyKind(kinds);
        intakePaused = kind == null && random.nextBoolean();
        paused.addAll(kind == null ? Simulation.KINDS : List.of(kind));
        Controls.pause(store, requireNonNullElse(kind, ""), intakePaused);
    }

    void resume(Store store) {
        Controls.resume(store, "");
        paused.clear();
        intakePaused = false;
    }

    /** Ids hold only in the store that gave them. */
    void forgetIds() {
        numbersById.clear();
    }

    private String anyKind(List<String> among) {
        return among.get(random.nextInt(among.size()));
    }

    /** False if a guard refused it. */
    private boolean change(Store store, Selection selection, BulkChange.Change change) {
        try {
            return new BulkChange(store, selection, change)
                            .run(false, operation -> {})
                            .changed()
                    > 0;
        } catch (Failure e) {
            checkRefusal(e);
            return false;
        }
    }

    private void checkRefusal(Failure refusal) {
        Failure.Type type = refusal.type();
        Ledger.check(type == Failure.Type.DATA || (type == Failure.Type.FULL && roomIsShort), refusal.sentence());
    }

    private static Body body(int number, String note) {
        return Body.of("{\"n\":" + number + ",\"note\":\"" + note + "\"}");
    }
}
