package outbox.store.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.SplittableRandom;

/**
 * A file that holds disk space back. On a full disk SQLite can neither delete a row nor open the database to read it,
 * so without this a full store could never drain.
 */
public final class Reserve {
    public static final String FILE = "outbox.reserve";
    public static final long SIZE = 4 << 20;

    /** What no record of a reply or a refusal may take, so that a full store still drains. */
    public static final long FOR_DRAINING = SIZE / 2;

    private static final int STEP = 256 << 10;

    private final Folder folder;

    public Reserve(Folder folder) {
        this.folder = folder;
    }

    boolean isWhole() {
        return folder.size(FILE) >= SIZE;
    }

    /** Gives a little back to the disk, unless that would leave less than {@code floor}. */
    public boolean spend(long floor) throws IOException {
        long size = folder.size(FILE);
        if (size <= floor) {
            return false;
        }
        try (FileChannel channel = folder.open(FILE)) {
            channel.truncate(Math.max(floor, size - STEP));
            // Some file systems hand the blocks out again only after a commit.
            channel.force(true);
        }
        return true;
    }

    /** Takes back as much as the disk allows, and says whether that was all. */
    public boolean restore() {
        if (isWhole()) {
            return true;
        }
        // Zeros would take no room on a file system that compresses.
        byte[] noise = new byte[STEP];
        new SplittableRandom().nextBytes(noise);
        try (FileChannel channel = folder.open(FILE)) {
            for (long size; (size = channel.size()) < SIZE; ) {
                channel.write(ByteBuffer.wrap(noise, 0, (int) Math.min(STEP, SIZE - size)), size);
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Found by trying, since a quota or a lack of inodes does not show as a lack of free space. */
    public boolean isDiskFull() {
        try (ScratchFile probe = new ScratchFile(folder)) {
            probe.out().write(new byte[128 << 10]);
            return false;
        } catch (IOException e) {
            return Folder.isLackOfRoom(e);
        }
    }

    /** Spends until the disk has {@code bytes} free, or only {@code floor} is left. Says whether it spent any. */
    public boolean spendUntilFree(long bytes, long floor) throws IOException {
        boolean spent = false;
        while (folder.freeBytes() < bytes && spend(floor)) {
            spent = true;
        }
        return spent;
    }
}
