package outbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.request.KeptReply;
import outbox.transport.Request;

/**
 * What was promised and what was done, with each promise checked as soon as it can be. An operation is known by its
 * number.
 */
final class Ledger {
    private static final Pattern NUMBER = Pattern.compile("\"n\":(\\d+)");

    final Set<Integer> acknowledged = new TreeSet<>();
    final Set<Integer> removed = new HashSet<>();
    /** Those that have failed or parked. When exactly they may be passed is for {@link Outages} to check. */
    final Set<Integer> passable = new HashSet<>();

    final Set<Integer> applied = new HashSet<>();

    /** By follower. */
    final Map<Integer, Integer> parents = new HashMap<>();

    /** The keys of the notices of deliveries that were applied, or that a store held at the end. */
    final Set<String> notices = new HashSet<>();

    private final Map<Integer, Set<Integer>> answers = new HashMap<>();
    private final Map<String, String> bodyByKey = new HashMap<>();
    private final Set<String> appliedKeys = new HashSet<>();
    private final Map<String, Integer> newestApplied = new HashMap<>();

    static void check(boolean holds, String promise) {
        if (!holds) {
            throw new AssertionError(promise);
        }
    }

    static List<Integer> numbersIn(Body body) {
        return NUMBER.matcher(new String(body.bytes(), UTF_8))
                .results()
                .map(found -> Integer.parseInt(found.group(1)))
                .toList();
    }

    /** Of a request that is no batch. */
    static int numberIn(Request request) {
        return numbersIn(request.content().bodyOrEmpty()).get(0);
    }

    /** @param key as the server sees it */
    void sent(Request request, String key) {
        String body = new String(request.content().bodyOrEmpty().bytes(), UTF_8);
        check(bodyByKey.computeIfAbsent(key, any -> body).equals(body), "promise 3: a key was sent with two bodies");
        check(Collections.disjoint(numbersIn(Body.of(body)), removed), "promise 2: a removed operation was sent");
        check(!body.contains("\"kind\":\"" + Simulation.NOTICES), "a notice caused another");
        for (int number : numbersIn(Body.of(body))) {
            check(
                    !parents.containsKey(number) || answers.containsKey(parents.get(number)),
                    number + " left before its parent was delivered");
        }
        Pattern.compile("\"n\":(\\d+),\"note\":\"\\w*\",\"of\":([^}]+)")
                .matcher(body)
                .results()
                .forEach(bound -> check(
                        answers.get(parents.get(Integer.parseInt(bound.group(1)))).stream()
                                .map(String::valueOf)
                                .anyMatch(bound.group(2)::equals),
                        bound.group(1) + " was sent with a value that its parent's reply did not have"));
    }

    /** The reply to a request that is accepted. */
    KeptReply answer(Request request, int id) {
        numbersIn(request.content().bodyOrEmpty())
                .forEach(number ->
                        answers.computeIfAbsent(number, any -> new HashSet<>()).add(id));
        return KeptReply.of(Map.of(), Body.of("{\"id\":" + id + "}"), null);
    }

    void noteNotice(String key, Body body) {
        if (new String(body.bytes(), UTF_8).startsWith("{\"event\":\"delivered")) {
            notices.add(key);
        }
    }

    boolean knows(String key) {
        return appliedKeys.contains(key);
    }

    /** The server does what the request asks, unless it remembers the key. */
    void apply(Request request, String key, boolean strict) {
        if (!appliedKeys.add(key)) {
            return;
        }
        noteNotice(key, request.content().bodyOrEmpty());
        for (int number : numbersIn(request.content().bodyOrEmpty())) {
            check(applied.add(number), "promise 3: operation " + number + " took effect twice");
            boolean inOrder = newestApplied.merge(request.lane().toString(), number, Math::max) == number;
            check(
                    inOrder || (!strict && passable.contains(number)),
                    "promise 4: operation " + number + " was overtaken");
            // An upload in pieces makes something new, whatever its method.
            if (request.content().overwrites() && !ModelUploads.takes(request)) {
                check(
                        newestApplied.merge(request.lane() + request.content().url(), number, Math::max) == number,
                        "operation " + number + " put old data over new");
            }
        }
    }

    /** @param dropped how many drop-oldest owns up to */
    void checkNothingLost(Set<Integer> inStore, Set<Integer> mayBeDropped, long dropped) {
        List<Integer> missing = acknowledged.stream()
                .filter(number -> !applied.contains(number) && !removed.contains(number) && !inStore.contains(number))
                .toList();
        check(mayBeDropped.containsAll(missing) && missing.size() <= dropped, "promises 1 and 2: lost " + missing);
    }
}
