package outbox.store.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Users;

/** The store's directory. What is created here is private to the directory's owner, also when root creates it. */
public final class Folder {
    public static final String CONFIG = "outbox.toml";
    public static final String DATABASE = "outbox.db";
    public static final String WAL = DATABASE + "-wal";
    public static final String DAMAGED = "outbox.db.damaged-";

    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private final Path path;

    /** Those made through this instance that are still open. */
    final Set<ScratchFile> scratchFiles = ConcurrentHashMap.newKeySet();

    private volatile BooleanSupplier giveWay = () -> false;

    public Folder(Path path) {
        this.path = path.toAbsolutePath();
    }

    public void whenFull(BooleanSupplier freeSome) {
        giveWay = freeSome;
    }

    /** Frees some of what is only nice to have. False if there is none. No transaction may be open. */
    public boolean giveWay() {
        return giveWay.getAsBoolean();
    }

    public void closeScratchFiles() {
        for (ScratchFile file : scratchFiles) {
            file.close();
        }
    }

    public Path path() {
        return path;
    }

    public Path resolve(String name) {
        return path.resolve(name);
    }

    /**
     * Creates the directory, or makes private one that was prepared for us. One with other files in it is left alone.
     */
    public void create() throws IOException {
        if (attributes(path) == null) {
            createDirectory(path);
            return;
        }
        String[] names = path.toFile().list();
        boolean prepared =
                names != null && names.length == namesStartingWith(CONFIG).size();
        if (prepared && (ROOT || Users.owns(path))) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        }
    }

    /** Opens a file for reading and writing, and creates it if need be. */
    public FileChannel open(String name) throws IOException {
        Path file = resolve(name);
        boolean fresh = attributes(file) == null;
        FileChannel channel = FileChannel.open(
                file,
                Set.of(
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.CREATE,
                        LinkOption.NOFOLLOW_LINKS),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        if (fresh) {
            adopt(file);
        }
        return channel;
    }

    /** Gives what root has just created to the owner of the directory that it is in. */
    public static void adopt(Path file) throws IOException {
        if (!ROOT) {
            return;
        }
        Map<String, Object> owner = Files.readAttributes(requireNonNull(file.getParent()), "unix:uid,gid");
        if (!Integer.valueOf(0).equals(owner.get("uid"))) {
            try {
                Files.setAttribute(file, "unix:uid", owner.get("uid"), LinkOption.NOFOLLOW_LINKS);
                Files.setAttribute(file, "unix:gid", owner.get("gid"), LinkOption.NOFOLLOW_LINKS);
            } catch (NoSuchFileException e) {
                // Another process has tidied it away.
            }
        }
    }

    /** Null only where the file is not there: one that we may not look at is an error. */
    public static @Nullable BasicFileAttributes attributes(Path file) throws IOException {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    public long size(String name) {
        return resolve(name).toFile().length();
    }

    /** Root may also use the blocks that are kept from other users, apart from the few that ext4 keeps for itself. */
    public long freeBytes() {
        File disk = path.toFile();
        long usable = disk.getUsableSpace();
        return ROOT ? Math.max(usable, disk.getFreeSpace() - Math.min(disk.getTotalSpace() / 40, 17 << 20)) : usable;
    }

    public boolean has(String name) throws IOException {
        return attributes(resolve(name)) != null;
    }

    public List<String> namesStartingWith(String prefix) {
        List<String> found = new ArrayList<>();
        String within = prefix.substring(0, prefix.lastIndexOf('/') + 1);
        for (String name : requireNonNullElse(resolve(within).toFile().list(), new String[0])) {
            if ((within + name).startsWith(prefix)) {
                found.add(within + name);
            }
        }
        found.sort(null);
        return found;
    }

    public void delete(String name) throws IOException {
        Files.deleteIfExists(resolve(name));
    }

    /** Renames a file if it is there, and makes that survive a power cut. */
    public void rename(String from, String to) throws IOException {
        if (attributes(resolve(from)) != null) {
            Files.move(resolve(from), resolve(to), StandardCopyOption.ATOMIC_MOVE);
            sync(requireNonNull(resolve(to).getParent()));
        }
    }

    /** Writes a file whole or not at all. */
    public void replace(String name, Body content) throws IOException {
        try (ScratchFile file = new ScratchFile(this)) {
            content.writeTo(file.out());
            file.moveTo(name);
            file.keep();
        }
    }

    public static void sync(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    static void createDirectory(Path directory) throws IOException {
        Path parent = requireNonNull(directory.getParent());
        if (attributes(parent) == null) {
            createDirectory(parent);
        }
        try {
            Files.createDirectory(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            adopt(directory);
        } catch (FileAlreadyExistsException e) {
            // Another process was first. It may not have synced yet, so we do.
        }
        if (Files.isReadable(parent)) {
            sync(parent);
        }
    }

    public static boolean isLackOfRoom(IOException e) {
        return Failure.cause(e).contains("No space left") || Failure.cause(e).contains("uota exceeded");
    }

    public Failure busy() {
        return new Failure(
                Failure.Type.STORE,
                "the store " + path + " is busy: another process has held it for " + Durations.format(Limits.LOCK_WAIT)
                        + ". Nothing was changed; try again.");
    }

    /** What to say of an error that nothing here can mend. */
    public Failure unusable(Exception cause) {
        return new Failure(Failure.Type.STORE, "cannot use the store " + path + ": " + Failure.cause(cause));
    }
}
