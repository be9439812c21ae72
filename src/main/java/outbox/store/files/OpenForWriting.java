package outbox.store.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import outbox.util.Numbers;

/**
 * The files that processes could write to at one moment, through a descriptor or a shared mapping. One scan answers for
 * any number of files.
 *
 * <p>It reads Linux's /proc, so it sees only processes of this PID namespace and, unless we are root, of this user.
 * Without /proc it sees none.
 */
public final class OpenForWriting {
    private static final Path PROC = Path.of("/proc");
    private static final String FLAGS = "flags:";

    /** O_WRONLY and O_RDWR. */
    private static final int WRITE_FLAGS = 0b11;

    /** A file, whichever of its names it was opened by. */
    private final Map<String, Long> writerByIdentity = new HashMap<>();

    /** For mappings, whose device on btrfs and overlayfs is not the one that stat reports. */
    private final Map<String, Long> writerByInodeAndName = new HashMap<>();

    private OpenForWriting() {}

    public static OpenForWriting scan() {
        OpenForWriting found = new OpenForWriting();
        for (String name : namesIn(PROC)) {
            if (Numbers.isDigits(name)) {
                found.addDescriptors(Long.parseLong(name));
                found.addMappings(Long.parseLong(name));
            }
        }
        return found;
    }

    /** Of one process only, which is far cheaper. */
    public static OpenForWriting scan(long pid) {
        OpenForWriting found = new OpenForWriting();
        found.addDescriptors(pid);
        found.addMappings(pid);
        return found;
    }

    /** The id of a process that can write to {@code file}. */
    public OptionalLong writerOf(Path file) throws IOException {
        Long writer = writerByIdentity.get(identity(file));
        if (writer == null) {
            writer = writerByInodeAndName.get(Files.getAttribute(file, "unix:ino") + " " + file.getFileName());
        }
        return writer == null ? OptionalLong.empty() : OptionalLong.of(writer);
    }

    private void addDescriptors(long pid) {
        Path process = PROC.resolve(String.valueOf(pid));
        for (String descriptor : namesIn(process.resolve("fd"))) {
            Path link = process.resolve("fd").resolve(descriptor);
            try {
                // A socket or a pipe has no path.
                if (Files.readSymbolicLink(link).isAbsolute()
                        && isForWriting(process.resolve("fdinfo").resolve(descriptor))) {
                    writerByIdentity.put(identity(link), pid);
                }
            } catch (IOException closedOrHidden) {
                // Neither can be told from a file that is not open.
            }
        }
    }

    private static boolean isForWriting(Path info) throws IOException {
        for (String line : Files.readAllLines(info, ISO_8859_1)) {
            if (line.startsWith(FLAGS)) {
                return (Long.parseLong(line.substring(FLAGS.length()).strip(), 8) & WRITE_FLAGS) != 0;
            }
        }
        return false;
    }

    /** A mapping outlives its descriptor. Each line has addresses, permissions, offset, device, inode and path. */
    private void addMappings(long pid) {
        try {
            for (String line : Files.readAllLines(PROC.resolve(pid + "/maps"), ISO_8859_1)) {
                if (line.contains(" rw-s ") || line.contains(" -w-s ")) {
                    addMapping(line.split(" +", 6), pid);
                }
            }
        } catch (IOException goneOrHidden) {
            // As for a descriptor.
        }
    }

    private void addMapping(String[] fields, long pid) {
        if (fields.length < 6 || !fields[3].matches("\\p{XDigit}+:\\p{XDigit}+")) {
            return;
        }
        String[] device = fields[3].split(":", 2);
        String inode = fields[4];
        String name = fields[5].substring(fields[5].lastIndexOf('/') + 1);
        writerByIdentity.put(
                deviceNumber(Long.parseLong(device[0], 16), Long.parseLong(device[1], 16)) + " " + inode, pid);
        writerByInodeAndName.put(inode + " " + name, pid);
    }

    /** As makedev(3). */
    private static long deviceNumber(long major, long minor) {
        return ((minor >> 8) << 20) | (major << 8) | (minor & 0xff);
    }

    private static String identity(Path file) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(file, "unix:dev,ino");
        return attributes.get("dev") + " " + attributes.get("ino");
    }

    private static String[] namesIn(Path directory) {
        return requireNonNullElse(directory.toFile().list(), new String[0]);
    }
}
