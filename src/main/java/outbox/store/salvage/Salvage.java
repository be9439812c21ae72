package outbox.store.salvage;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.function.BiConsumer;
import outbox.body.Text;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Schema;
import outbox.util.Clock;

/**
 * Carries every readable row of a damaged database into a new one of the same format, and keeps the old files. The
 * caller holds the exclusive lock. Each method that replaces the database returns what to tell the user.
 *
 * <p>Moving the old database aside is the point of no return. A crash before it changes nothing, and after a crash
 * beyond it the next command calls {@link #finish}.
 */
public final class Salvage {
    /** Ends the name of the new database, until that takes the old one's place. */
    public static final String READY = ".salvaged";

    /** So that an entry of the log has room for what was lost. */
    private static final int SYMPTOM_CHARS = 200;

    private final Folder folder;
    private final String name;
    private final Clock clock;

    public Salvage(Folder folder, String name, Clock clock) {
        this.folder = folder;
        this.name = name;
        this.clock = clock;
    }

    /** For a database of the current format. */
    public String run(Repair repair, String symptom) throws IOException {
        return replace(Layout.tagged(Schema.FORMAT), true, repair::run, symptom);
    }

    /**
     * Leaves the {@link Repair} to the end of the migration.
     *
     * @param whole false if some of the store's rows are in another file
     */
    public String forMigration(Layout layout, boolean whole, String symptom) throws IOException {
        return replace(layout, whole, (sql, report) -> {}, symptom);
    }

    public boolean wasInterrupted() throws IOException {
        return !folder.has(name) && folder.has(name + READY);
    }

    public String finish() throws IOException {
        swap();
        return "the store was damaged, and its salvage was interrupted; that is now finished. " + whereTheOriginalIs();
    }

    private String replace(Layout layout, boolean whole, BiConsumer<Sql, String> repair, String symptom)
            throws IOException {
        String report;
        try (Sql sql = Schema.begin(folder, name + READY, layout.number())) {
            report = "the store was damaged (" + Text.shorten(symptom, SYMPTOM_CHARS) + "). "
                    + copyRows(sql, layout, whole);
            repair.accept(sql, report);
            Schema.seal(sql, folder.resolve(name + READY));
        } catch (IOException | SqlError e) {
            folder.delete(name + READY);
            throw e;
        }
        swap();
        return report + " " + whereTheOriginalIs();
    }

    private String copyRows(Sql sql, Layout layout, boolean whole) throws IOException {
        try (Pages pages = Pages.of(folder, name)) {
            sql.script("BEGIN");
            RowCopier copier = new RowCopier(sql, layout);
            copier.copyAll(pages);
            boolean countsAreCurrent = whole && !pages.isHoled();
            String report =
                    new Losses(sql, layout.queries()).settle(countsAreCurrent, copier.sawStoreRow(), clock.now());
            sql.script("COMMIT");
            return report;
        }
    }

    private void swap() throws IOException {
        String kept = nameForTheOriginal();
        folder.rename(name, kept);
        folder.rename(name + "-wal", kept + "-wal");
        folder.delete(name + "-shm");
        folder.rename(name + READY, name);
    }

    private String nameForTheOriginal() {
        String time = clock.now().truncatedTo(ChronoUnit.SECONDS).toString().replaceAll("[-:]", "");
        int earlier = folder.namesStartingWith(Folder.DAMAGED + time).size();
        return Folder.DAMAGED + time + (earlier == 0 ? "" : "." + earlier);
    }

    private String whereTheOriginalIs() {
        return "The original is kept as " + folder.resolve(Folder.DAMAGED) + "*; remove it when you no longer need it.";
    }
}
