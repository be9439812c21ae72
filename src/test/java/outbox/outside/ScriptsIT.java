package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import outbox.body.Body;
import outbox.support.InProcess;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;

/**
 * Whole scripts, as cron would run them three times: with plain curl, and with outbox in front of each curl. With the
 * server up the two must be alike. In an outage the server is down for the first two runs, and back for the third.
 */
@Tag("outside")
class ScriptsIT {
    private static final int RUNS = 3;
    private static final Server.Reply NOT_FOUND = Server.status(404);

    /** A server's logic. It honours no keys, and adds each change that it makes to {@code applied}. */
    private interface Site {
        Server.Reply answer(Server.Seen request, List<String> applied);
    }

    /**
     * All that could be seen of one device and its server.
     *
     * @param endings the exit code and the output of each run
     * @param files a checksum of each file that the script has left
     */
    private record Observed(List<String> endings, List<String> applied, Map<String, Long> files) {}

    private record Outage(Observed plain, Observed outbox) {
        /** outbox could save nothing, and has hidden nothing. */
        void isAsWithCurl(String... applied) {
            assertThat(outbox).isEqualTo(plain);
            assertThat(outbox.applied).containsExactly(applied);
        }

        /** The write of each run has arrived once and in order, where plain curl has only the last. */
        void hasSaved(String first, String second, String third) {
            assertThat(plain.applied).containsExactly(third);
            assertThat(outbox.applied).containsExactly(first, second, third);
            assertThat(outbox.endings).allMatch(ending -> ending.startsWith("exit 0"));
        }
    }

    @TempDir
    private Path directory;

    private String config = "";

    @Test
    void aSiteMonitorRaisesItsAlarm() throws IOException {
        String script = """
                code=$(curl -s -m 10 -o /dev/null -w '%{http_code}' "$API/health?deep=1")
                [ "$code" = 200 ] || echo "ALARM: status $code"
                curl -fs "$API/" | grep -q Welcome || echo "ALARM: no front page"
                """;
        Outage outage = compare(script, (request, applied) -> Server.reply(200, "Welcome"));
        outage.isAsWithCurl();
        assertThat(outage.outbox.endings.get(0)).contains("ALARM: status 000", "ALARM: no front page");
    }

    @Test
    void dynamicDnsMakesNoRecordFromAFailedLookUp() throws IOException {
        String script = """
                ip=$(curl -s "$API/ip") || exit 1
                known=$(curl -s -H 'Authorization: Bearer t' "$API/records?name=gate") || exit 1
                [ "$known" = "$ip" ] && exit
                curl -s -H 'Authorization: Bearer t' "$API/records" -d "name=gate&ip=$ip"
                """;
        Site site = (request, applied) -> switch (request.target()) {
            case "/ip" -> Server.reply(200, "192.0.2.7");
            case "/records?name=gate" -> Server.reply(200, applied.isEmpty() ? "" : "192.0.2.7");
            case "/records" -> apply(request.text(), applied);
            default -> NOT_FOUND;
        };
        compare(script, site).isAsWithCurl("name=gate&ip=192.0.2.7");
    }

    @Test
    void aLoginByCookieFailsAsWithCurlAndItsPasswordIsNotSentLater() throws IOException {
        String script = """
                set -e
                trap 'rm -f jar' EXIT
                curl -fsS -c jar -d user=gate -d password=sesame "$API/login" > /dev/null
                curl -fsS -b jar -d "count=$N" "$API/counts"
                """;
        Site site = (request, applied) -> {
            if (request.target().equals("/login")) {
                applied.add("login");
                return Server.reply(200, "hello", "Set-Cookie: session=s1");
            }
            return applyIf("session=s1".equals(request.header("Cookie")), request, applied);
        };
        compare(script, site).isAsWithCurl("login", "count=3");
    }

    @Test
    void noPostIsQueuedWithAnEmptyOAuthToken() throws IOException {
        String script = """
                reply=$(curl -sS -u gate:sesame -d grant_type=client_credentials "$API/token") || exit
                token=$(echo "$reply" | cut -d '"' -f 4)
                curl -sS -H "Authorization: Bearer $token" --json "[$N]" "$API/counts"
                """;
        Site site = (request, applied) -> {
            if (request.target().equals("/token")) {
                return Server.reply(200, "{\"access_token\":\"t1\"}", "Content-Type: application/json");
            }
            return applyIf("Bearer t1".equals(request.header("Authorization")), request, applied);
        };
        compare(script, site).isAsWithCurl("[3]");
    }

    @Test
    void aScriptWithItsOwnSpoolSendsNoCopiesOnceItIsToldWhatSuccessLooksLike() throws IOException {
        config = "[defaults]\nqueued = { status = 200, body = \"OK\" }";
        String script = """
                echo "sale=$N" > "$N.spool"
                for file in *.spool; do
                    [ "$(curl -s -w ' %{http_code}' -d "@$file" "$API/sales")" = "OK 200" ] || exit 1
                    rm "$file"
                done
                """;
        Outage outage = compare(script, ScriptsIT::applyBody);
        assertThat(outage.outbox.applied)
                .containsExactly("sale=1", "sale=2", "sale=3")
                .isEqualTo(outage.plain.applied);
        assertThat(outage.outbox.files).isEmpty();
    }

    @Test
    void aScriptWithItsOwnRetryLoopSendsNoCopies() throws IOException {
        String script = """
                for try in 1 2 3; do
                    curl -fs --connect-timeout 5 -d "event=$N" "$API/events" && exit
                    sleep 0.01
                done
                echo "gave up after $try tries"
                exit 1
                """;
        compare(script, ScriptsIT::applyBody).hasSaved("event=1", "event=2", "event=3");
    }

    @Test
    void aSensorThatReportsByGetLosesNoReading() throws IOException {
        String script = """
                curl -s "$API/update?key=k&field1=2$N.5" > /dev/null
                """;
        Site site = (request, applied) -> {
            String[] parts = request.target().split("&", 2);
            return parts[0].equals("/update?key=k") ? apply(parts[1], applied) : NOT_FOUND;
        };
        compare(script, site).hasSaved("field1=21.5", "field1=22.5", "field1=23.5");
    }

    @Test
    void aSensorThatWritesToInfluxDbLosesNoReadingAndEachHasItsOwnTime() throws IOException {
        String script = """
                curl -sS -XPOST "$API/write?db=site" --data-binary "air,at=gate t=2$N.5"
                """;
        List<Long> timestamps = new CopyOnWriteArrayList<>();
        Site site = (request, applied) -> {
            String[] parts = request.text().split(" ", -1);
            if (parts.length > 2) {
                timestamps.add(Long.parseLong(parts[2]));
            }
            applied.add(parts[1]);
            return Server.status(204);
        };
        compare(script, site).hasSaved("t=21.5", "t=22.5", "t=23.5");
        assertThat(timestamps).hasSize(2 * RUNS).doesNotHaveDuplicates();
    }

    @Test
    void aCameraThatReusesItsFileLosesNoPicture() throws IOException {
        String script = """
                { head -c 100000 /dev/zero; echo "picture-$N"; } > latest.jpg
                curl -fsS -F camera=gate -F 'image=@latest.jpg;type=image/jpeg' "$API/pictures" && rm latest.jpg
                """;
        Site site = (request, applied) -> apply(request.text().replaceAll("(?s)^.*(picture-\\d).*", "$1"), applied);
        compare(script, site).hasSaved("picture-1", "picture-2", "picture-3");
    }

    @Test
    void aBackupLargerThanTheStoreIsSentOrElseStaysWhereItIs() throws IOException {
        config = "max_size = \"1MiB\"";
        String script = """
                head -c 3000000 /dev/zero > "backup-$N.tar"
                curl -fs -T "backup-$N.tar" "$API/backups/" 2> /dev/null && rm "backup-$N.tar"
                """;
        Site site = (request, applied) ->
                apply(request.target() + " " + request.body().length(), applied);
        Outage outage = compare(script, site);
        outage.isAsWithCurl("/backups/backup-3.tar 3000000");
        assertThat(outage.outbox.files).containsOnlyKeys("backup-1.tar", "backup-2.tar");
    }

    @Test
    void anUpdateIsNeverInstalledEmpty() throws IOException {
        String script = """
                [ -f app ] || echo 'echo version 1' > app
                curl -fsSL -o app.new "$API/latest?arch=arm" && mv app.new app
                sh app
                """;
        Site site = (request, applied) -> switch (request.target()) {
            case "/latest?arch=arm" -> Server.reply(302, "", "Location: /app-2");
            case "/app-2" -> Server.reply(200, "echo version 2");
            default -> NOT_FOUND;
        };
        Outage outage = compare(script, site);
        outage.isAsWithCurl();
        assertThat(outage.outbox.endings.get(1)).contains("version 1");
        assertThat(outage.outbox.endings.get(2)).contains("version 2");
    }

    @Test
    void aChatWebhookGetsEveryMessage() throws IOException {
        String script = """
                printf '{"text":"Tür %s is open"}' "$N" |
                    curl -s -X POST -H 'Content-type: application/json' --data @- "$API/services/T0/B0/secret"
                """;
        compare(script, ScriptsIT::applyBody)
                .hasSaved(
                        "{\"text\":\"Tür 1 is open\"}", "{\"text\":\"Tür 2 is open\"}", "{\"text\":\"Tür 3 is open\"}");
    }

    @Test
    void aHeartbeatIsNotSentLate() throws IOException {
        String script = """
                curl -fsS -m 10 -o /dev/null "$API/ping/5b1f"
                """;
        Site site = (request, applied) -> request.target().equals("/ping/5b1f") ? apply("ping", applied) : NOT_FOUND;
        compare(script, site).isAsWithCurl("ping");
    }

    private static Server.Reply applyBody(Server.Seen request, List<String> applied) {
        return apply(request.text(), applied);
    }

    private static Server.Reply applyIf(boolean signedIn, Server.Seen request, List<String> applied) {
        return signedIn ? applyBody(request, applied) : Server.status(401);
    }

    private static Server.Reply apply(String change, List<String> applied) {
        applied.add(change);
        return Server.reply(200, "OK", "Content-Type: text/plain");
    }

    /** Asserts that the two are alike with the server up, and returns what each did in an outage. */
    private Outage compare(String script, Site site) throws IOException {
        String wrapped = script.replace("curl ", "\"$OUTBOX\" curl ");
        assertThat(play(wrapped, site, 1)).as("with the server up").isEqualTo(play(script, site, 1));
        return new Outage(play(script, site, RUNS), play(wrapped, site, RUNS));
    }

    /** On a new device, whose server starts just before the run {@code firstUp}. */
    private Observed play(String script, Site site, int firstUp) throws IOException {
        Launcher device = new Launcher(Files.createTempDirectory(directory, "device"));
        device.configure(config);
        Path home = Files.createDirectory(device.directory.resolve("home"));
        Path file = Files.writeString(device.directory.resolve("script"), script);
        List<String> applied = new CopyOnWriteArrayList<>();
        List<String> endings = new ArrayList<>();
        try (Server server = new Server()) {
            server.answer(request -> isPortalCheck(request) ? NOT_FOUND : site.answer(request, applied));
            device.environment.putAll(
                    Map.of("API", server.url(), "HOME", home.toString(), "OUTBOX", Launcher.SCRIPT.toString()));
            for (int run = 1; run <= RUNS; run++) {
                if (run == firstUp) {
                    server.start();
                }
                device.environment.put("N", String.valueOf(run));
                endings.add(runAsCron(file, home, device.environment));
            }
            new InProcess(device.directory).call("run", "--now").ok();
        }
        return new Observed(endings, applied, checksums(home));
    }

    private static boolean isPortalCheck(Server.Seen request) {
        return request.target().startsWith("/outbox-portal-check");
    }

    /** With one pipe for stdout and stderr. The port and the time in curl's errors differ from run to run. */
    private static String runAsCron(Path script, Path home, Map<String, String> environment) {
        ProcessBuilder builder = new ProcessBuilder("sh", script.toString())
                .directory(home.toFile())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        Result result = Programs.run(builder, InputStream.nullInputStream());
        // outbox adds this line to curl's error, in case the GET was a report.
        String withoutNotes = result.out().replaceAll("(?m)^outbox: GET .* was not kept, .*\n", "");
        return "exit " + result.code() + ": " + withoutNotes.replaceAll("(port |after |127.0.0.1:)\\d+", "$1N");
    }

    private static Map<String, Long> checksums(Path home) throws IOException {
        Map<String, Long> checksums = new TreeMap<>();
        for (String name : Scratch.names(home)) {
            checksums.put(name, Body.of(Files.readAllBytes(home.resolve(name))).checksum());
        }
        return checksums;
    }
}
