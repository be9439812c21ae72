/** One SQLite connection, and its errors. It knows nothing of the tables. */
@NullMarked
package outbox.store.sqlite;

import org.jspecify.annotations.NullMarked;
