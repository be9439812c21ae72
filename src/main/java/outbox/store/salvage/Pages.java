package outbox.store.salvage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.tables.Schema;

/**
 * The pages of a damaged database, as its last commit left them, read without SQLite: one ruined page near the root
 * hides everything under it from SQLite. The layouts are those of sqlite.org/fileformat2.html.
 */
final class Pages implements Closeable {
    static final int SIZE = Schema.PAGE_SIZE;

    private static final int PAGES_PER_POINTER_MAP = SIZE / 5 + 1;
    private static final int POINTER_MAP_FREE = 2;
    private static final int HEADER_FIRST_TRUNK = 32;

    private final @Nullable FileChannel database;
    private final @Nullable FileChannel wal;
    private final Map<Integer, Long> inWal = new HashMap<>();
    private final BitSet free = new BitSet();
    private int count;
    private boolean holed;

    static Pages of(Folder folder, String name) throws IOException {
        return new Pages(folder.resolve(name), folder.resolve(name + "-wal"));
    }

    private Pages(Path databaseFile, Path walFile) throws IOException {
        database = Files.exists(databaseFile) ? FileChannel.open(databaseFile) : null;
        wal = Files.exists(walFile) ? FileChannel.open(walFile) : null;
        count = database == null ? 0 : (int) ((database.size() + SIZE - 1) / SIZE);
        if (wal != null) {
            Wal log = Wal.read(wal);
            inWal.putAll(log.pages());
            holed = log.state() == Wal.State.HOLED;
            int most = count + inWal.size() + 2;
            count = log.pageCount() > 0 && log.pageCount() <= most ? log.pageCount() : most;
        }
        findFreePages();
    }

    /** Whether some pages may be older than others, so that no count in them can be trusted. */
    boolean isHoled() {
        return holed;
    }

    /** Pages are numbered from 1. */
    int count() {
        return count;
    }

    /** A freed page still shows the rows that it once held, which must not come back. */
    boolean mayHoldRows(int number) {
        return !free.get(number) && !isPointerMap(number);
    }

    /** Zeros stand for whatever is missing or unreadable. */
    ByteBuffer read(int number) {
        Long offset = inWal.get(number);
        if (offset != null) {
            return read(wal, offset, SIZE);
        }
        return number < 1 ? ByteBuffer.allocate(SIZE) : read(database, (number - 1L) * SIZE, SIZE);
    }

    @Override
    public void close() throws IOException {
        if (database != null) {
            database.close();
        }
        if (wal != null) {
            wal.close();
        }
    }

    /** The pointer maps say which pages are free. Where a map is ruined, the free list still may. */
    private void findFreePages() {
        BitSet unmapped = new BitSet();
        for (int map = 2; map <= count; map += PAGES_PER_POINTER_MAP) {
            ByteBuffer entries = read(map);
            for (int i = 0; i < PAGES_PER_POINTER_MAP - 1; i++) {
                // An entry is a type from 1 to 5 in one byte, and the number of a parent page in four.
                int type = entries.get(5 * i);
                int parent = entries.getInt(5 * i + 1);
                if (type == POINTER_MAP_FREE && parent == 0) {
                    free.set(map + 1 + i);
                } else if (type < 1 || type > 5 || parent < 0 || parent > 1 << 24) {
                    unmapped.set(map + 1 + i);
                }
            }
        }
        BitSet listed = freeList();
        listed.and(unmapped);
        free.or(listed);
    }

    /** The list is a chain of trunk pages. Each holds the number of the next, a count, and so many free pages. */
    private BitSet freeList() {
        BitSet listed = new BitSet();
        for (int trunk = read(1).getInt(HEADER_FIRST_TRUNK); trunk > 1 && trunk <= count && !listed.get(trunk); ) {
            listed.set(trunk);
            ByteBuffer page = read(trunk);
            for (int i = 0; i < Math.min(page.getInt(4), SIZE / 4 - 2); i++) {
                int leaf = page.getInt(8 + 4 * i);
                if (leaf > 1 && leaf <= count) {
                    listed.set(leaf);
                }
            }
            trunk = page.getInt(0);
        }
        return listed;
    }

    private static boolean isPointerMap(int number) {
        return number >= 2 && (number - 2) % PAGES_PER_POINTER_MAP == 0;
    }

    static ByteBuffer read(@Nullable FileChannel file, long offset, int length) {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        if (file == null) {
            return buffer;
        }
        try {
            boolean more = true;
            while (more && buffer.hasRemaining()) {
                more = file.read(buffer, offset + buffer.position()) > 0;
            }
        } catch (IOException badSector) {
            // Lost like a zeroed page; the pages after it may be fine.
        }
        return buffer.clear();
    }
}
