package outbox.util;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Who this process runs as. */
public final class Users {
    private Users() {}

    /** By number, since in a container the user often has no name. The JDK then takes it for root. */
    public static boolean owns(Path file) throws IOException {
        Path self = Path.of("/proc/self");
        UnixSystem system = new UnixSystem();
        Object uid = system.getUsername() == null && Files.exists(self)
                ? Files.getAttribute(self, "unix:uid")
                : Integer.valueOf((int) system.getUid());
        return uid.equals(Files.getAttribute(file, "unix:uid"));
    }
}
