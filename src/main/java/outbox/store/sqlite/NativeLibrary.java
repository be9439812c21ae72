package outbox.store.sqlite;

import java.io.File;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.OSInfo;

/**
 * Points the driver at the SQLite library that the build unpacked. Left alone, it would unpack a copy into the temp
 * folder at every start, which litters on a kill and fails where that folder is noexec or full.
 */
public final class NativeLibrary implements Runnable {

    @Override
    public void run() {
        locate();
        try {
            new SQLiteConfig().toProperties();
            SQLiteJDBCLoader.initialize();
        } catch (Exception | LinkageError e) {
            // The first connection meets it again, and reports it.
        }
    }

    static synchronized void locate() {
        if (System.getProperty("org.sqlite.lib.path") == null) {
            String folder = System.getProperty("outbox.lib") + "/native/" + platform();
            System.setProperty("org.sqlite.lib.path", folder);
            // The driver lists this folder in search of its own litter.
            System.setProperty("org.sqlite.tmpdir", folder);
        }
    }

    /** The driver's answer costs a child process, so the two common cases are answered here. */
    private static String platform() {
        String arch = System.getProperty("os.arch", "").replace("amd64", "x86_64");
        boolean common = "Linux".equals(System.getProperty("os.name"))
                && (arch.equals("x86_64") || arch.equals("aarch64"))
                && !new File("/lib/ld-musl-" + arch + ".so.1").exists();
        return common ? "Linux/" + arch : OSInfo.getNativeLibFolderPathForCurrentOS();
    }
}
