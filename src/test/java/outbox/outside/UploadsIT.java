package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.FlakyLink;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.UploadServer;

/** Against tus-java-server, {@code @tus/server}, and s3proxy, which checks signatures. */
@Tag("outside")
class UploadsIT extends ProcessScenario {
    private Path archive(String name, int length) throws IOException {
        byte[] data = new byte[length];
        new Random(1).nextBytes(data);
        return Files.write(directory.resolve(name), data);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tus", "s3"})
    void aFileArrivesOverALinkThatDropsAndADiscardedOneLeavesNothing(String protocol) throws IOException {
        UploadServer peer = closing(UploadServer.start(protocol, directory));
        FlakyLink link = closing(new FlakyLink(peer.port(), 9_000_000));
        outbox.configure(peer.config(link.port()) + "budget = \"6MiB/day\"");
        Path file = archive("é (1)+:.tar", 30_000_000);
        long unwanted = outbox.enqueue("--kind", "files", "-T", file);
        outbox.call("run", "--drain", FAST).expect(75);
        assertThat(peer.files()).isNotEmpty();
        outbox.call("discard", unwanted).ok();

        outbox.configure(peer.config(link.port()));
        outbox.clock.jump(Duration.ofDays(-3));
        outbox.enqueue(
                "--kind", "files", "-T", file, "-H", "Content-Type: application/x-tar", "-H", "x-amz-meta-site: north");
        outbox.call("run", "--now", "--drain", "--max-time", "60s", FAST).ok();
        assertThat(link.drops()).isPositive();
        assertThat(peer.files())
                .singleElement()
                .satisfies(stored -> assertThat(Files.mismatch(stored, file)).isEqualTo(-1));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2_500_000})
    void aFileWhoseFinishHookFailsIsSentAgainAndTakenOnce(int length) throws IOException {
        UploadServer peer = closing(UploadServer.startWithFailingHook(directory));
        outbox.configure(peer.config(peer.port()));
        Path file = archive("clip.mp4", length);
        outbox.enqueue("--kind", "files", "-T", file);

        outbox.call("run", "--drain", "--max-time", "60s", FAST).ok();

        assertThat(Files.readAllLines(peer.home().resolve("finished")))
                .singleElement()
                .satisfies(id -> assertThat(peer.home().resolve(id)).hasSameBinaryContentAs(file));
    }

    @ParameterizedTest
    @ValueSource(ints = {1_100_000, 13_000_000})
    void s3TakesAnObjectWithItsChecksumsAndKnowsItsType(int length) throws IOException {
        UploadServer peer = closing(UploadServer.start("s3", directory));
        outbox.configure(peer.config(peer.port()) + "piece = \"6MiB\"");
        Path file = archive("clip.mp4", length);
        outbox.enqueue("--kind", "files", "-T", file);

        outbox.call("run").ok();

        assertThat(peer.home().resolve("bucket/clip.mp4")).hasSameBinaryContentAs(file);
        assertThat(outbox.call("curl", "--kind", "files", "-I", "/clip.mp4")
                        .ok()
                        .out())
                .contains("video/mp4");
    }

    @Test
    void awsSigv4IsAcceptedWhereCurlsIsAndAWrongSecretIsNot() throws IOException {
        UploadServer peer = closing(UploadServer.start("s3", directory));
        Path file = archive("a.bin", 1_100_000);
        String bucket = "http://127.0.0.1:" + peer.port() + "/bucket/";
        List<String> signed = List.of(
                "-qfsS",
                "--noproxy",
                "*",
                "--aws-sigv4",
                "aws:amz:eu-west-1:s3",
                "-H",
                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                "-u");
        String login = UploadServer.KEY + ":" + UploadServer.SECRET;
        Programs.run("curl", signed, login, "-T", file, bucket + "theirs").ok();
        // First, since a refusal at an address that has worked is taken for an outage.
        outbox.call("curl", signed, login + "x", "-T", file, bucket + "wrong").expect(22);
        outbox.call("curl", signed, login, "-T", file, bucket + "ours").ok();
        assertThat(outbox.call("curl", signed, login, bucket + "?prefix=o&delimiter=a%20b")
                        .ok()
                        .out())
                .contains("<Key>ours</Key>");
        assertThat(peer.files())
                .hasSize(2)
                .allSatisfy(stored -> assertThat(Files.mismatch(stored, file)).isEqualTo(-1));
        assertThat(outbox.call("show", 2).ok().out()).doesNotContain(UploadServer.SECRET);
    }
}
