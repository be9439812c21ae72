package outbox.cli;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;

/**
 * Has the class-data archive built anew when this JVM could not use it, as after a Java upgrade. That happens in the
 * background, after the command's own work, and a failure costs only speed.
 */
final class StartupArchive {
    private static final long RETRY_MILLIS = 10 * 60_000;

    /** A device's last free space is for its queue. */
    private static final long LEAST_FREE_BYTES = 256 << 20;

    private StartupArchive() {}

    /** The launcher names the archive that it would like, and says whether it passed one to the JVM. */
    static void renewIfUnused() {
        String wanted = System.getProperty("outbox.archive", "");
        boolean used = Boolean.getBoolean("outbox.archive.passed")
                && System.getProperty("java.vm.info", "").contains("sharing");
        if (used || wanted.isEmpty()) {
            return;
        }
        // The script removes this when it succeeds. Until then it stops every call from starting another.
        File attempt = new File(wanted + ".attempt");
        try {
            if (attempt.exists() && Math.abs(System.currentTimeMillis() - attempt.lastModified()) > RETRY_MILLIS) {
                Files.delete(attempt.toPath());
            }
            File folder = requireNonNull(attempt.getParentFile());
            if ((folder.isDirectory() || folder.mkdirs())
                    && folder.getUsableSpace() > LEAST_FREE_BYTES
                    && attempt.createNewFile()) {
                String java = System.getProperty("java.home") + "/bin/java";
                new ProcessBuilder("/bin/sh", System.getProperty("outbox.lib") + "/archive-classes", java, wanted)
                        .directory(new File("/"))
                        .redirectInput(new File("/dev/null"))
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
            }
        } catch (IOException e) {
            // Nowhere to write, so outbox stays slow to start.
        }
    }
}
