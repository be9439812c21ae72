package outbox.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A scratch file system, mounted inside a scratch folder. */
public final class Disk implements AutoCloseable {
    public final Path path;
    private final List<Object> source;

    private Disk(Path directory, Object... source) throws IOException {
        path = Files.createDirectories(directory.resolve("disk"));
        this.source = List.of(source);
        mount();
    }

    public static boolean mayMount(Path directory) throws IOException {
        try (Disk disk = ext4(directory, "8M")) {
            return Files.isDirectory(disk.path);
        } catch (AssertionError | UncheckedIOException refused) {
            return false;
        }
    }

    public static Disk ext4(Path directory, String size) throws IOException {
        Path image = directory.resolve("disk.img");
        Files.deleteIfExists(image);
        Programs.run("/sbin/mkfs.ext4", "-q", "-b", "4096", image, size).ok();
        return new Disk(directory, "-o", "loop", image);
    }

    public static Disk tmpfs(Path directory, String options) throws IOException {
        return new Disk(directory, "-t", "tmpfs", "-o", options, "scratch");
    }

    /**
     * Stops the ext4 without flushing its journal, so that whatever was not synced is lost. Java has no ioctl.
     *
     * @param justBefore runs once all is ready, an instant before the cut
     */
    public void cutPower(Runnable justBefore) {
        String shutDown = "open(D, '<', $ARGV[0]) or die; syswrite STDOUT, 'r'; <STDIN>;"
                + "ioctl(D, 0x8004587D, my $noFlush = pack('L', 2)) or die";
        Programs.run("mountpoint", "-q", path).ok();
        try (Programs.Daemon perl = Programs.start(new ProcessBuilder(Driver.words("perl", "-e", shutDown, path)))) {
            boolean ready = perl.process().getInputStream().read() == 'r';
            justBefore.run();
            perl.process().getOutputStream().close();
            if (!ready || perl.exitCode() != 0) {
                throw new AssertionError("the power was not cut");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void reboot() {
        close();
        mount();
    }

    /** Takes every free byte. */
    public void fill() {
        for (String block : List.of("1M", "4k")) {
            Programs.run(
                    "dd",
                    "if=/dev/zero",
                    "of=" + path.resolve("filler"),
                    "bs=" + block,
                    "oflag=append",
                    "conv=notrunc,fsync");
        }
    }

    public void unfill() throws IOException {
        Files.delete(path.resolve("filler"));
        Programs.run("sync", "-f", path).ok();
    }

    /** A process that was just killed may hold it for a moment more. */
    @Override
    public void close() {
        Driver.until(() -> Programs.run("umount", path).code() == 0);
    }

    private void mount() {
        Programs.run("mount", source, path).ok();
    }
}
