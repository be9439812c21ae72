package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Server;

/** Types the docs' own commands into a shell, with a server on loopback for every example host. */
@Tag("outside")
class RecipesIT extends ProcessScenario {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|crontab|toml)\n(.*?)```");

    /** A loop that sleeps for long ends after two rounds. Whatever is still running at the end is stopped. */
    private static final String PRELUDE = """
            sleep() { command sleep 0.1; [ "$1" -lt 10 ] || [ $((naps += 1)) -le 2 ]; }
            settle() {
                command sleep 1
                for _ in $(seq 100); do
                    [ -e load.log ] && [ -z "$(outbox list --state all --json)" ] || break
                    command sleep 0.2
                done
            }
            trap '[ -z "$!" ] || { settle; kill $!; wait; }' EXIT
            """;

    /** By recipe: the end of the targets that it must request. */
    private static final Map<String, List<String>> TARGETS = new LinkedHashMap<>();

    static {
        TARGETS.put("A cron job", List.of("/reports"));
        TARGETS.put("A sensor pipeline", List.of("/write?db=site"));
        TARGETS.put("A file that may be fed twice", List.of());
        TARGETS.put("A till", List.of("/sales"));
        TARGETS.put("A receipt that arrives late", List.of("/sales"));
        TARGETS.put("Videos only on Wi-Fi", List.of("/alarms"));
        TARGETS.put("A bad deploy threw sales away", List.of("/sales", "/sales"));
        TARGETS.put("An inspection made offline", List.of("/inspections", "/inspections/41/photos", "/notes"));
        TARGETS.put("A camera's folder to S3, on 500 MB a month", List.of("/gate/19700101T000000.000Z-0001.jpg"));
        TARGETS.put("A device that calls for help", List.of("/reports/report.csv"));
        TARGETS.put("Several users, one queue", List.of("/events"));
        TARGETS.put("A config for the whole fleet", List.of());
        TARGETS.put("A weekend offline", List.of());
        TARGETS.put("A Monday of parked operations", List.of("/bad", "/bad"));
        TARGETS.put("Monitoring", List.of());
    }

    static Set<String> recipes() throws IOException {
        return sections("docs/recipes.md").keySet();
    }

    @BeforeEach
    void setUpHome() throws IOException {
        server.answer(request -> request.text().equals("bad")
                ? Server.status(422)
                : Server.reply(200, "{\"ok\":true,\"id\":41}", "Content-Type: application/json"));
        Path bin = Files.createDirectories(directory.resolve(".local/bin"));
        Files.writeString(bin.resolve("outbox"), "#!/bin/sh\nexec '" + Launcher.SCRIPT + "' \"$@\"")
                .toFile()
                .setExecutable(true);
        // These keep `outbox service` away from this machine's own crontab and units.
        file(".local/bin/crontab", "#!/bin/sh\nif [ \"$1\" = - ]; then cat > \"$HOME/table\"; fi")
                .toFile()
                .setExecutable(true);
        file(".local/bin/systemctl", "#!/bin/sh\nexit 1").toFile().setExecutable(true);
        file(".local/bin/nmcli", "#!/bin/sh\necho gsm:connected; cat \"$HOME/wifi\"")
                .toFile()
                .setExecutable(true);
        file("wifi", "wifi:disconnected\n");
        real.environment.put("HOME", directory.toString());
        real.environment.put("PATH", bin + ":" + System.getenv("PATH"));
        for (String name : List.of("report.csv", "clip.mp4", "p.jpg", "sales.jsonl", "order.json")) {
            file(name, "{\"id\":1,\"till\":7}\n");
        }
        Files.createDirectory(directory.resolve("camera"));
        file("camera/0001.jpg", "picture").toFile().setLastModified(0);
        real.environment.putAll(Map.of("KEY_ID", "id", "KEY", "hush"));
        file("new.toml", "max_size = \"2GiB\"");
    }

    @ParameterizedTest
    @MethodSource("recipes")
    void aRecipeWorksAsItStands(String title) throws IOException {
        Map<String, String> recipes = sections("docs/recipes.md");
        if (title.startsWith("A bad deploy")) {
            type(recipes.get("A till"));
        } else if (title.startsWith("A Monday")) {
            outbox.call("send", url + "/bad", "-d", "bad").expect(1);
        } else if (title.equals("Monitoring")) {
            outbox.enqueue(url);
        }
        type(recipes.get(title).replace(" 57 ", " 1 ").replace("# edit it, and then:", "; echo 2 > body.json"));
        assertThat(server.writes())
                .extracting(Server.Seen::target)
                .endsWith(TARGETS.get(title).toArray(String[]::new));
        assertThat(outbox.count("parked")).isZero();
        if (recipes.get(title).contains("\noutbox service install")) {
            assertThat(directory.resolve("table")).content().contains("run --quiet");
        }
    }

    /** The link is down until {@code firstOnline}. What follows "..." is not compared. */
    @ParameterizedTest
    @CsvSource({"README.md, outbox run", "docs/ideas.md, outbox run --now"})
    void aPagePrintsWhatItShows(String page, String firstOnline) throws IOException {
        Server api = closing(new Server()
                .answer(request -> request.text().contains("gravel") ? Server.reply(422, "no such sku") : Server.OK));
        String text = Files.readString(Launcher.PROJECT.resolve(page))
                .replace("https://api.example.com", api.url())
                .replace("api.example.com port 443", "127.0.0.1 port " + api.port())
                .replace("api.example.com", "127.0.0.1:" + api.port());
        real.command.clear();
        List<MatchResult> steps = Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)|```toml\n([^`]*)")
                .matcher(text)
                .results()
                .toList();
        for (MatchResult step : steps) {
            if (step.group(3) != null) {
                outbox.configure(step.group(3));
                continue;
            }
            if (step.group(1).equals(firstOnline)) {
                api.start();
                Server.pause(Duration.ofSeconds(1));
            }
            assertThat(real.call("sh", "-c", step.group(1) + " 2>&1").out())
                    .startsWith(step.group(2).split(" ?[.]{3}", 2)[0]);
        }
        assertThat(steps).hasSizeGreaterThan(2);
    }

    @Test
    void aVideoGoesOnceWifiIsThere() throws IOException {
        type(sections("docs/recipes.md").get("Videos only on Wi-Fi"));
        file("wifi", "wifi:connected\n");
        real.call("sh", "-ec", "outbox run").ok();
        assertThat(server.writes()).extracting(Server.Seen::target).containsExactly("/alarms", "/clips");
    }

    private void type(String markdown) {
        String local = markdown.replaceAll("https://[\\w.-]+\\.example\\.com", url)
                .replaceAll("/(run/outbox|media/stick|srv/fleet|var/log/sensor)/", directory + "/")
                .replace("--socket-group outbox", "--socket-group $(id -g)")
                .replace("/var/camera", directory + "/camera");
        StringBuilder script = new StringBuilder(PRELUDE);
        BLOCK.matcher(local).results().forEach(block -> {
            if (block.group(1).equals("toml")) {
                outbox.configure(block.group(2));
            } else {
                script.append(
                        block.group(1).equals("sh")
                                ? block.group(2)
                                : block.group(2).replaceAll("(?m)^(\\S+ +){5}", ""));
            }
        });
        real.command.clear();
        real.call("sh", "-ec", script).ok();
    }

    private static Map<String, String> sections(String page) throws IOException {
        Map<String, String> sections = new LinkedHashMap<>();
        Stream.of(Files.readString(Launcher.PROJECT.resolve(page)).split("\n## ", -1))
                .skip(1)
                .forEach(section -> sections.put(section.lines().findFirst().orElseThrow(), section));
        return sections;
    }
}
