package outbox.store;

import java.io.IOException;
import java.util.function.Consumer;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.Reserve;
import outbox.store.files.UnclaimedBodies;
import outbox.store.migration.Migration;
import outbox.store.salvage.Diagnosis;
import outbox.store.salvage.Repair;
import outbox.store.salvage.Salvage;
import outbox.store.tables.Feature;
import outbox.store.tables.Schema;
import outbox.util.Clock;

/** Puts a sound database of the current format in place: by creating, migrating or salvaging one. */
final class DatabaseFile {
    private final Folder folder;
    private final Locks locks;
    private final Connection connection;
    private final Consumer<String> warnings;
    private final Reserve reserve;
    private final Repair repair;
    private final Salvage salvage;
    private final Migration migration;

    DatabaseFile(
            Folder folder,
            Locks locks,
            Connection connection,
            Clock clock,
            Consumer<String> warnings,
            Feature.Factory features) {
        this.folder = folder;
        this.locks = locks;
        this.connection = connection;
        this.warnings = warnings;
        reserve = new Reserve(folder);
        repair = new Repair(folder, clock, features);
        salvage = new Salvage(folder, Folder.DATABASE, clock);
        migration = new Migration(folder, reserve, clock, repair, warnings);
    }

    /** Whether there is a database, or the remains of one. */
    static boolean isPresent(Folder folder) throws IOException {
        // The database is looked for twice, in case a salvage or a migration was moving it.
        return folder.has(Folder.DATABASE)
                || folder.has(Folder.DATABASE + Salvage.READY)
                || folder.has(Folder.WAL)
                || Migration.isUnderWay(folder)
                || folder.has(Folder.DATABASE);
    }

    /** Takes the next step towards a file that can be opened. The caller then tries again. */
    void prepare() throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            if (Migration.isUnderWay(folder)) {
                migration.finish();
            } else if (salvage.wasInterrupted()) {
                warnings.accept(salvage.finish());
            } else if (folder.has(Folder.DATABASE)) {
                checkWal();
            } else if (folder.size(Folder.WAL) > 0) {
                // An empty file is damage, and its salvage reads the WAL.
                folder.open(Folder.DATABASE).close();
            } else {
                create();
            }
        }
    }

    /**
     * For a file that the connection has found unfit. Says whether this call salvaged it.
     *
     * @param reserveFloor how much of the reserve must be left
     */
    boolean replace(String symptom, long reserveFloor) throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            try {
                boolean seenToByAnother = !connection.isFileInPlace() || Migration.isUnderWay(folder);
                return !seenToByAnother && salvageOrMigrate(symptom, reserveFloor);
            } finally {
                // Only now: SQLite leaves a file that has been moved as it is.
                connection.close();
            }
        }
    }

    private void create() throws IOException {
        new UnclaimedBodies(folder, warnings).noteNewDatabase();
        Migration.shareLocks(folder);
        Schema.install(folder, Schema.build(folder, Schema.FORMAT));
    }

    private void checkWal() throws IOException {
        if (!locks.isAnyoneConnected() && Diagnosis.hasBadWal(folder, Folder.DATABASE)) {
            salvageOrMigrate(Diagnosis.BAD_WAL, 0);
        }
        connection.noteWalChecked();
    }

    /** A migration looks for damage itself, once it has locked the old release out. Says whether it was a salvage. */
    private boolean salvageOrMigrate(String symptom, long reserveFloor) throws IOException {
        int format = Diagnosis.format(folder, Folder.DATABASE);
        if (format > Schema.FORMAT) {
            throw Schema.tooNew(folder, format);
        }
        if (format < Schema.FORMAT) {
            migration.begin(format, connection.existing());
            return false;
        }
        // The copy may need about as much room as the original.
        long room = folder.size(Folder.DATABASE) + folder.size(Folder.WAL) + Reserve.SIZE;
        if (reserve.spendUntilFree(room, reserveFloor)) {
            connection.setTight(true);
        }
        warnings.accept(salvage.run(repair, symptom));
        return true;
    }
}
