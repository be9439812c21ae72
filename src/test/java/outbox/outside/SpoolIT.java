package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Launcher;
import outbox.support.Nginx;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.UploadServer;

/** A spool in front of nginx's WebDAV and of s3proxy, and one that its user may not read or empty. */
@Tag("outside")
class SpoolIT extends ProcessScenario {
    private static final Map<String, Integer> SIZES =
            Map.of("2026/03/fox #2 é?.jpg", 10, "2026/04/50% {{x}}+.mp4", 6_000_000, "top.txt", 0);

    private Path fill(String name) throws IOException {
        Path folder = directory.resolve(name);
        for (Map.Entry<String, Integer> file : SIZES.entrySet()) {
            byte[] data = new byte[file.getValue()];
            new Random(1).nextBytes(data);
            Files.createDirectories(folder.resolve(file.getKey()).getParent());
            Files.write(folder.resolve(file.getKey()), data);
        }
        return folder;
    }

    private void assertAllArriveIn(Path destination, String kind) throws IOException {
        Path folder = fill("camera");
        Path copy = fill("copy");
        outbox.configure(kind + "spool = { path = '" + folder + "', settle = '0s' }");

        real.call("run").ok();

        for (String name : SIZES.keySet()) {
            assertThat(destination.resolve(name)).hasSameBinaryContentAs(copy.resolve(name));
            assertThat(folder.resolve(name)).doesNotExist();
        }
    }

    @Test
    void aTreeArrivesAtNginxWithItsFolders() throws IOException {
        Path root = Files.createDirectories(directory.resolve("root/dav")).getParent();
        String dav = "root " + root + "; dav_methods PUT MKCOL; client_max_body_size 0;";
        Nginx nginx = closing(new Nginx(directory, Programs.freePort(), "", "", dav));

        assertAllArriveIn(root.resolve("dav"), "[kinds.c]\nupload = 'webdav'\nurl = '" + nginx.url() + "/dav'\n");
    }

    @Test
    void aTreeArrivesInABucket() throws IOException {
        UploadServer s3 = closing(UploadServer.start("s3", directory));

        assertAllArriveIn(s3.home().resolve("bucket"), s3.config(s3.port()));
    }

    @Test
    void whatCannotBeReadStaysAndWhatCannotBeRemovedIsSentOnce() throws IOException {
        assumeTrue(ROOT, "it drops root's right to ignore modes");
        Path folder = fill("camera");
        kind("spool = { path = '" + folder + "', settle = '0s' }");
        Programs.run("chmod", "0", folder.resolve("top.txt"), folder.resolve("2026/03"))
                .ok();
        Programs.run("chmod", "555", folder.resolve("2026/04")).ok();
        List<Object> run = List.of(
                "setpriv",
                "--bounding-set=-dac_override,-dac_read_search",
                Launcher.PROJECT.resolve("scripts/outbox"),
                "run",
                "--store",
                outbox.store);

        assertThat(Programs.run(run).err()).contains("top.txt: cannot be read", "03: cannot read", "cannot be removed");
        Programs.run(run);
        assertThat(server.writes()).hasSize(1);
        assertThat(outbox.call("log").out()).containsOnlyOnce("cannot be removed");

        Programs.run("chmod", "-R", "u+rwX", folder).ok();
        Programs.run(run).ok();
        assertThat(server.writes()).hasSize(3);
        SIZES.keySet().forEach(name -> assertThat(folder.resolve(name)).doesNotExist());
    }
}
