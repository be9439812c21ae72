package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.cli.Main;
import outbox.support.InProcess;
import outbox.support.LocalClient;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.transport.wire.WarmUp;

/** Goes through the everyday commands at build time, so that the JVM can list the classes worth archiving. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        Main.tuneLibraries();
        new WarmUp(true).run();
        try (Scratch scratch = Scratch.create();
                Server server = new Server().start();
                Server down = new Server()) {
            server.answer(request -> request.text().equals("bad")
                    ? Server.reply(422, "no such thing")
                    : Server.reply(200, "{\"ok\":true}"));
            InProcess outbox = new InProcess(scratch.path());
            withoutConfig(outbox, server, down);
            withConfig(outbox, server);
            overTls(outbox, "RSA", "TLS_AES_256_GCM_SHA384");
            overTls(outbox, "EC", "TLS_CHACHA20_POLY1305_SHA256");
        }
        // Only a real process hands a question to curl.
        for (String name : List.of("SystemCurl", "Stdout")) {
            Class.forName("outbox.cli.curl." + name);
        }
        Programs.run("true");
        // Last, because it ends the process. Only a real process listens for signals.
        String store = System.getProperty("outbox.lib") + "/../rehearsal";
        Main.main(new String[] {"run", "--watch", "--max-time", "50ms", "--store", store});
    }

    private static void withoutConfig(InProcess outbox, Server server, Server down) throws IOException {
        Files.writeString(outbox.directory.resolve("order.json"), "{\"id\": 1}");
        outbox.enqueue(
                server.url() + "/orders?api_key=secret",
                "--json",
                "@order.json",
                "-H",
                "X-Site: north",
                "--key-field",
                "id",
                "--ttl",
                "1h");
        outbox.enqueue(server.url(), "-fsS", "-X", "PUT", "-d", "bad", "--replace");
        outbox.enqueue(server.url(), "-F", "file=@order.json");
        outbox.feed("x".repeat(300_000), "enqueue", server.url(), "-d", "@-").ok();
        outbox.enqueue(down.url(), "-d", "x");
        outbox.enqueue(server.url().replace("http:", "https:"), "--kind", "tls", "-d", "x");
        outbox.call("run", "--now").expect(1);
        outbox.call("run", "--quiet", "--json");
        outbox.call("send", server.url(), "-d", "x").ok();
        outbox.call("curl", "-fsSL", server.url(), "-d", "@order.json", "-w", "%{http_code}", "-o", "/dev/null")
                .ok();
        outbox.call("curl", "-s", server.url()).ok();
        for (String command : List.of(
                "status",
                "status --json",
                "status --check",
                "status --prometheus",
                "log",
                "list",
                "list --json",
                "list-failed",
                "show 2",
                "retry --all",
                "discard 2",
                "recover")) {
            outbox.call(List.of(command.split(" ", -1)));
        }
    }

    private static void overTls(InProcess outbox, String algorithm, String cipherSuite) {
        int port = Programs.freePort();
        Path ca = outbox.directory.resolve(algorithm + ".pem");
        Programs.Daemon peer = TlsPeer.start(port, algorithm, cipherSuite, ca);
        try (peer) {
            outbox.call(
                            "curl",
                            "-fsS",
                            "https://localhost:" + port,
                            "--json",
                            "{}",
                            "-H",
                            "Authorization: Bearer x",
                            "--cacert",
                            ca)
                    .ok();
        }
    }

    private static void withConfig(InProcess outbox, Server server) throws IOException {
        outbox.configure("""
                max_size = "1GiB"
                [kinds.events]
                url = "%s"
                bearer = { env = "PATH" }
                gzip = true
                rate = "1000/s"
                expect = { "/ok" = true }
                batch = { size = 2, format = "object", field = "events", interval = "1s" }
                stamp = { id = "key", at = "time", device = "device", session = "session" }
                """.formatted(server.url()));
        outbox.enqueueLines(List.of("{}", "{}", "{}"), "--kind", "events", "--json", "@-");
        try (InProcess.Running runner = outbox.startRunner("--watch", "--listen")) {
            // A deep build folder can make the socket's path too long, which is no reason to fail.
            if (Files.exists(outbox.store.resolve("outbox.sock"))) {
                LocalClient.post(outbox.store, "/events", "{}");
            }
            runner.stop();
        }
    }
}
