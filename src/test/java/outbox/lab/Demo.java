package outbox.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.cli.terminal.Terminal;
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
    private final Launcher outbox;
    private volatile boolean gatewayDown = true;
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
        String orders = server.url() + "/orders";
        say("The link is down. With outbox in front of curl, the script goes on and its orders are kept.");
        run(0, "curl", "-f", orders, "--json", order("tea"));
        run(0, "curl", "-fsS", orders, "--json", order("jam"));
        run(0, "curl", "-fsS", orders, "--json", order("gravel"));
        say("A chain: the note needs the id that the server will give order 4.");
        run(0, "enqueue", orders, "--json", order("oats"));
        run(0, "enqueue", orders + "/{{id}}/notes", "--bind", "id=4:/id", "-d", "gift");

        say("The link is back, but a gateway answers everything with 502. Nothing is given up.");
        server.start();
        run(75, "run", "--now");
        run(75, "run", "--now");
        run(0, "status");

        say("The server is well. It will lose its reply to the jam, and it sells no gravel.");
        gatewayDown = false;
        run(1, "run", "--now", "--drain");
        run(0, "amend", "3", "--json", order("figs"));
        run(0, "run");
        check();
    }

    private static String order(String sku) {
        return "{\"sku\":\"" + sku + "\"}";
    }

    private synchronized void check() {
        say("The receiver's ledger, after " + repeats + " repeated request:");
        ledger.forEach((key, entry) -> System.out.println(key + "  " + entry));
        List<String> expected = List.of(
                "/orders " + order("tea"),
                "/orders " + order("jam"),
                "/orders " + order("oats"),
                "/orders/103/notes gift",
                "/orders " + order("figs"));
        if (!List.copyOf(ledger.values()).equals(expected) || repeats != 1) {
            throw new AssertionError("the ledger is wrong");
        }
        say("Each took effect once.");
    }

    private synchronized Server.Reply receive(Server.Seen request) {
        if (gatewayDown) {
            return Server.reply(502, "Bad Gateway");
        }
        if (request.text().contains("gravel")) {
            return Server.reply(422, "no such sku");
        }
        repeats += ledger.putIfAbsent(request.key(), request.target() + " " + request.text()) == null ? 0 : 1;
        boolean lose = request.text().contains("jam") && !lostOne;
        lostOne |= lose;
        return lose ? Server.DROP : Server.reply(201, "{\"id\":" + (100 + ledger.size()) + "}");
    }

    private void run(int expectedCode, String... words) {
        System.out.println(
                "$ outbox " + Stream.of(words).map(Terminal::shellWord).collect(Collectors.joining(" ")));
        System.out.print(
                Programs.run(outbox.builder(List.of(words)).redirectErrorStream(true), InputStream.nullInputStream())
                        .expect(expectedCode)
                        .out());
    }

    private static void say(String words) {
        System.out.println("\n# " + words);
    }
}
