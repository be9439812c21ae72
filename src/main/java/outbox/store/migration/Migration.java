package outbox.store.migration;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.salvage.Diagnosis;
import outbox.store.salvage.Repair;
import outbox.store.salvage.Salvage;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Schema;
import outbox.util.Clock;
import outbox.util.Failure;

/**
 * Takes a store to the current format, one format at a time. In each step the database is set aside, an empty one of
 * the next format takes its place, and the rows move across. While a database is set aside, nothing else may use the
 * store. The caller holds the exclusive lock.
 *
 * <p>Each step needs a new file: an old process checks the format only when the file changes, and would take new tables
 * in its own file for damage.
 */
public final class Migration {
    /** An empty file, which says that a database was salvaged on the way and that the last one needs a repair. */
    private static final String NEEDS_REPAIR = Folder.DATABASE + ".unrepaired";

    /** An empty file, after the name of a database whose rows have begun to move. Its counts then say nothing. */
    private static final String MOVING = ".moving";

    private final Folder folder;
    private final Reserve reserve;
    private final Clock clock;
    private final Repair repair;
    private final Consumer<String> warnings;

    public Migration(Folder folder, Reserve reserve, Clock clock, Repair repair, Consumer<String> warnings) {
        this.folder = folder;
        this.reserve = reserve;
        this.clock = clock;
        this.repair = repair;
        this.warnings = warnings;
    }

    public static boolean isUnderWay(Folder folder) throws IOException {
        return formatSetAside(folder) != null;
    }

    /** For a new store, which old releases must find locked just as they would find a migrated one. */
    public static void shareLocks(Folder folder) {
        OldLocks.share(folder);
    }

    /**
     * Sets the database aside, unless the disk is too full to go on. {@link #finish} does the rest.
     *
     * @param connection to the database, if there is one
     */
    public void begin(int number, @Nullable Sql connection) throws IOException {
        OldFormat format = Formats.old(number);
        Mover.makeRoom(folder, reserve, roomNeeded(format, connection));
        try (OldLocks oldLocks = new OldLocks(folder)) {
            oldLocks.bar();
            try {
                oldLocks.holdTransactions();
            } catch (Failure held) {
                oldLocks.unbar();
                throw held;
            }
            // An old release may have begun a step of its own while we waited.
            if (!isUnderWay(folder) && Diagnosis.format(folder, Folder.DATABASE) == number) {
                setAside(format);
            }
        }
    }

    /** Goes on from {@link #begin}, or from wherever a kill or a full disk stopped it. */
    public void finish() throws IOException {
        reserve.spendUntilFree(Mover.WORKING_ROOM, 0);
        try (OldLocks oldLocks = new OldLocks(folder)) {
            // The step under way may be an old release's own.
            oldLocks.bar();
            oldLocks.holdTransactions();
        }
        OldFormat format = formatSetAside(folder);
        if (format == null) {
            return;
        }
        installNextIfMissing(format);
        try (OldLocks oldLocks = new OldLocks(folder)) {
            oldLocks.bar();
            oldLocks.awaitRunner();
        }
        moveRows(format);
        while (format.number() + 1 < Schema.FORMAT) {
            deleteSetAside(format);
            format = Formats.old(format.number() + 1);
            setAside(format);
            moveRows(format);
        }
        repairIfSalvaged();
        new OldLocks(folder).retire();
        deleteSetAside(format);
        reserve.restore();
    }

    private static @Nullable OldFormat formatSetAside(Folder folder) throws IOException {
        for (OldFormat format : Formats.OLD) {
            if (folder.has(format.setAsideName()) || folder.has(format.setAsideName() + Salvage.READY)) {
                return format;
            }
        }
        return null;
    }

    private static long roomNeeded(OldFormat format, @Nullable Sql connection) {
        try {
            return connection == null ? 0 : format.roomNeeded(connection);
        } catch (SqlError damaged) {
            return 0;
        }
    }

    private void setAside(OldFormat format) throws IOException {
        // What an earlier migration or a killed salvage left must not be taken for part of this step.
        deleteSetAside(format);
        folder.delete(Folder.DATABASE + Salvage.READY);
        String built = Schema.build(folder, format.number() + 1);
        folder.rename(Folder.DATABASE, format.setAsideName());
        install(format, built);
    }

    private void installNextIfMissing(OldFormat format) throws IOException {
        Salvage ofNext = new Salvage(folder, Folder.DATABASE, clock);
        if (ofNext.wasInterrupted()) {
            warnings.accept(ofNext.finish());
        } else if (!folder.has(Folder.DATABASE)) {
            install(format, Schema.build(folder, format.number() + 1));
        }
    }

    private void install(OldFormat format, String built) throws IOException {
        folder.rename(Folder.WAL, format.setAsideName() + "-wal");
        Schema.install(folder, built);
    }

    private void moveRows(OldFormat format) throws IOException {
        String old = format.setAsideName();
        Salvage ofOld = new Salvage(folder, old, clock);
        if (ofOld.wasInterrupted()) {
            warnings.accept(ofOld.finish());
        }
        salvageIfDamaged(old, format.number(), /* whole= */ !folder.has(old + MOVING));
        salvageIfDamaged(Folder.DATABASE, format.number() + 1, /* whole= */ false);
        folder.open(old + MOVING).close();
        try (Sql sql = Sql.open(folder.resolve(Folder.DATABASE))) {
            Mover mover = new Mover(sql, folder, reserve);
            mover.attach(old);
            format.moveRows(mover);
        }
    }

    private void salvageIfDamaged(String name, int format, boolean whole) throws IOException {
        try (Diagnosis diagnosis = new Diagnosis(folder, name)) {
            String symptom = diagnosis.symptom(format);
            if (symptom != null) {
                reserve.spendUntilFree(folder.size(name) + folder.size(name + "-wal") + Reserve.SIZE, 0);
                folder.open(NEEDS_REPAIR).close();
                warnings.accept(new Salvage(folder, name, clock).forMigration(Formats.layout(format), whole, symptom));
            }
        }
    }

    private void repairIfSalvaged() throws IOException {
        if (folder.has(NEEDS_REPAIR)) {
            try (Sql sql = Sql.open(folder.resolve(Folder.DATABASE))) {
                Schema.configure(sql);
                repair.run(sql, "the store was damaged, and was salvaged as it was upgraded");
            }
            folder.delete(NEEDS_REPAIR);
        }
    }

    /** The database goes before its WAL, without which it would be damaged. */
    private void deleteSetAside(OldFormat format) throws IOException {
        for (String ending : List.of(Salvage.READY, "", "-wal", "-shm", MOVING)) {
            folder.delete(format.setAsideName() + ending);
        }
        Folder.sync(folder.path());
    }
}
