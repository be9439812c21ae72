package outbox.store.migration;

import java.io.IOException;
import outbox.store.files.Folder;
import outbox.store.salvage.Layout;
import outbox.store.sqlite.Sql;

/** All that is known of a format that an earlier release wrote, and the step from it to the next format. */
interface OldFormat {
    int number();

    /** How a salvage reads its rows. */
    Layout layout();

    /** The file whose bytes its processes lock. Each format has its own; see {@link OldLocks}. */
    String lockFile();

    /** The free room that the step needs for this database, beyond the mover's working room. */
    long roomNeeded(Sql old);

    /** Moves every row into the tables of the next format. After a kill it is called again, for the rows left. */
    void moveRows(Mover mover) throws IOException;

    /** The name of its database while the rows move out. */
    default String setAsideName() {
        return Folder.DATABASE + ".format" + number();
    }
}
