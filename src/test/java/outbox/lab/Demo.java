package outbox.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/**
 * The main story, told with the real tool against a receiver that honours keys. It fails if the receiver's ledger is
 * wrong.
 */
public final class Demo {
    private final Map<String, String> ledger = new LinkedHashMap<>();
    private final Set<String> catalogue = new HashSet<>(Set.of("tea", "jam", "oats"));
    private final Launcher outbox;
    private boolean lostOne;
    private int repeats;

    private Demo(Launcher outbox) {
        this.outbox = outbox;
    }

    public static void main(String[] arguments) throws IOException {
        try (Scratch scratch = Scratch.create();
                Server server = new Server()) {
            Demo demo = new Demo(new Launcher(scratch.path()));
            demo.tell(server.answer(demo::receive));
        }
    }

    private void tell(Server server) {
        say("The server is down. Five orders are stored all the same.");
        for (String sku : List.of("tea", "jam", "figs", "oats", "gravel")) {
            run(0, "enqueue", server.url() + "/orders", "--kind", "orders", "--json", "{\"sku\":\"" + sku + "\"}");
        }
        run(75, "run");

        say("It comes up. It will lose its reply to the jam, and it knows neither figs nor gravel.");
        server.start();
        run(1, "run", "--now", "--drain");
        run(0, "list-failed");

        say("Figs are added to its catalogue. The gravel was a mistake.");
        stock("figs");
        run(0, "retry", "3");
        run(0, "discard", "5");
        run(0, "run");
        run(0, "status");
        check();
    }

    private synchronized void stock(String sku) {
        catalogue.add(sku);
    }

    private synchronized void check() {
        say("The receiver's ledger, after " + repeats + " repeated request:");
        ledger.forEach((key, sku) -> System.out.println(key + "  " + sku));
        if (!List.copyOf(ledger.values()).equals(List.of("tea", "jam", "oats", "figs")) || repeats != 1) {
            throw new AssertionError("the ledger is wrong");
        }
        say("Each order took effect once.");
    }

    private synchronized Server.Reply receive(Server.Seen request) {
        String sku = request.text().split("\"", -1)[3];
        if (!catalogue.contains(sku)) {
            return Server.reply(422, "sku \"" + sku + "\" does not exist");
        }
        repeats += ledger.putIfAbsent(request.key(), sku) == null ? 0 : 1;
        boolean lose = sku.equals("jam") && !lostOne;
        lostOne |= lose;
        return lose ? Server.DROP : Server.status(201);
    }

    private void run(int expectedCode, String... words) {
        System.out.println("$ outbox "
                + Stream.of(words)
                        .map(word -> word.startsWith("{") ? "'" + word + "'" : word)
                        .collect(Collectors.joining(" ")));
        System.out.print(
                Programs.run(outbox.builder(List.of(words)).redirectErrorStream(true), InputStream.nullInputStream())
                        .expect(expectedCode)
                        .out());
    }

    private static void say(String words) {
        System.out.println("\n# " + words);
    }
}
