package outbox.lab;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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

    private void tell(Server server) throws IOException {
        String orders = server.url() + "/orders";
        say("The link is down. With outbox in front of curl, the script goes on and its orders are kept.");
        run(0, "curl", "-f", orders, "--json", order("tea"));
        run(0, "curl", "-fsS", orders, "--json", order("jam"));
        run(0, "curl", "-fsS", orders, "--json", order("gravel"));

        say("A logger needs no script. It has written two lines to its file, and outbox.toml says:");
        Path log = Files.writeString(outbox.directory.resolve("air.log"), "t=21.5\nt=21.7\n");
        String config = "[kinds.air]\nurl = \"" + server.url() + "/air\"\nfollow = \"" + log + "\"\n";
        outbox.configure(config);
        System.out.print(config);

        say("The link is back, but a gateway answers everything with 502. Nothing is given up.");
        server.start();
        run(75, "run", "--now");
        run(75, "run", "--now");

        say("The server is well. It will lose its reply to the jam, and it sells no gravel.");
        gatewayDown = false;
        run(1, "run", "--now", "--drain");
        run(0, "amend", "3", "--json", order("figs"));
        run(0, "run");

        say("Nobody was watching, so ask what happened.");
        run(0, "log");
        check();
    }

    private static String order(String sku) {
        return "{\"sku\":\"" + sku + "\"}";
    }

    private synchronized void check() {
        say("The receiver's ledger, after " + repeats + " repeated request:");
        ledger.forEach((key, entry) -> System.out.println(key + "  " + entry));
        List<String> orders = Stream.of("tea", "jam", "figs")
                .map(sku -> "/orders " + order(sku))
                .toList();
        List<String> readings = List.of("/air t=21.5", "/air t=21.7");
        if (!entriesAt("/orders").equals(orders) || !entriesAt("/air").equals(readings) || repeats != 1) {
            throw new AssertionError("the ledger is wrong");
        }
        say("Each took effect once.");
    }

    private List<String> entriesAt(String path) {
        return ledger.values().stream().filter(entry -> entry.startsWith(path)).toList();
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
