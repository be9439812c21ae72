package outbox.store.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteOpenMode;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;
import org.sqlite.jdbc4.JDBC4Connection;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.request.Url;
import outbox.util.Labels;
import outbox.util.Limits;

/**
 * One SQLite connection, with its statements kept prepared. It steps them through the driver's DB class rather than
 * JDBC's result sets, which slow a drain by 13%, and one in batches by 20%.
 */
public final class Sql implements AutoCloseable {

    private record Prepared(CoreStatement statement, long pointer) {}

    private final SQLiteConnection connection;
    private final DB database;
    private final Map<String, Prepared> statements = new HashMap<>();
    private Duration busyWait = Limits.LOCK_WAIT;
    private @Nullable Runnable deferred;

    private Sql(String name) {
        NativeLibrary.locate();
        Properties properties = new Properties();
        properties.setProperty(
                SQLiteConfig.Pragma.OPEN_MODE.pragmaName,
                String.valueOf(
                        SQLiteOpenMode.READWRITE.flag | SQLiteOpenMode.NOMUTEX.flag | SQLiteOpenMode.OPEN_URI.flag));
        try {
            connection = new JDBC4Connection("jdbc:sqlite:" + name, name, properties);
            // Set on the config, this only stops the driver's own BEGIN and COMMIT. We issue ours.
            connection.getConnectionConfig().setAutoCommit(false);
            database = connection.getDatabase();
            BusyHandler.setHandler(connection, new Polling());
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    /** The file must exist: it is created elsewhere, with the right mode and owner. */
    public static Sql open(Path file) {
        return new Sql(uri(file));
    }

    public static String uri(Path file) {
        return "file:" + Url.encode(file.toString().getBytes(UTF_8));
    }

    public static Sql inMemory() {
        return new Sql(":memory:");
    }

    /** Has {@code changes} made just before the next statement, so that no statement can miss them. */
    public void defer(Runnable changes) {
        if (!changes.equals(deferred)) {
            makeDeferred();
        }
        deferred = changes;
    }

    /** Undoes the transaction, and drops what was deferred in it. */
    public void rollBack() {
        deferred = null;
        script("ROLLBACK");
    }

    /** Runs any number of statements to their end, and drops their results. */
    public void script(String sql) {
        makeDeferred();
        try {
            database._exec(sql);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    /** Returns the number of rows changed. */
    public int update(String sql, @Nullable Object... arguments) {
        try {
            Prepared prepared = prepare(sql);
            database.execute(prepared.statement, stored(arguments));
            return (int) database.changes();
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** Shows each row to {@code visitor} until it returns false. */
    public void each(String sql, Predicate<Row> visitor, @Nullable Object... arguments) {
        try {
            Prepared prepared = prepare(sql);
            if (!database.execute(prepared.statement, stored(arguments))) {
                return;
            }
            int result = Codes.SQLITE_ROW;
            try {
                while (result == Codes.SQLITE_ROW && visitor.test(new Row(database, prepared.pointer))) {
                    result = database.step(prepared.pointer);
                }
            } finally {
                database.reset(prepared.pointer);
            }
            if (result != Codes.SQLITE_ROW && result != Codes.SQLITE_DONE) {
                database.throwex(result);
            }
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    public <T> List<T> list(String sql, Function<Row, T> reader, @Nullable Object... arguments) {
        List<T> rows = new ArrayList<>();
        each(sql, row -> rows.add(reader.apply(row)), arguments);
        return rows;
    }

    public <T> Optional<T> first(String sql, Function<Row, T> reader, @Nullable Object... arguments) {
        try {
            Prepared prepared = prepare(sql);
            if (!database.execute(prepared.statement, stored(arguments))) {
                return Optional.empty();
            }
            try {
                return Optional.of(reader.apply(new Row(database, prepared.pointer)));
            } finally {
                database.reset(prepared.pointer);
            }
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** The first column of the first row; zero where there is none. */
    public long number(String sql, @Nullable Object... arguments) {
        return first(sql, Row::number, arguments).orElse(0L);
    }

    public void setBusyWait(Duration wait) {
        busyWait = wait;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    private void makeDeferred() {
        Runnable changes = deferred;
        if (changes != null) {
            deferred = null;
            changes.run();
        }
    }

    /** Every statement with values starts here. */
    private Prepared prepare(String sql) throws SQLException {
        makeDeferred();
        Prepared prepared = statements.get(sql);
        if (prepared == null) {
            // It lives as long as the connection.
            CoreStatement statement = (CoreStatement) connection.prepareStatement(sql);
            prepared = new Prepared(statement, statement.pointer.safeRunLong((unused, pointer) -> pointer));
            statements.put(sql, prepared);
        }
        return prepared;
    }

    /** In the types that SQLite has. A list, and each record that two columns keep, takes a parameter for each part. */
    private static @Nullable Object[] stored(@Nullable Object[] values) {
        if (values.length == 0) {
            return values;
        }
        List<@Nullable Object> flat = new ArrayList<>(24);
        for (Object value : values) {
            add(flat, value);
        }
        return flat.toArray();
    }

    private static void add(List<@Nullable Object> flat, @Nullable Object value) {
        if (value == null
                || value instanceof String
                || value instanceof Long
                || value instanceof Integer
                || value instanceof byte[]) {
            flat.add(value);
        } else if (value instanceof Lane lane) {
            flat.add(lane.kind());
            flat.add(lane.group());
        } else if (value instanceof Destination destination) {
            flat.add(destination.kind());
            flat.add(destination.origin());
        } else if (value instanceof Deadline wait) {
            add(flat, wait.until());
            add(flat, wait.length());
        } else if (value instanceof Instant instant) {
            flat.add(instant.toEpochMilli());
        } else if (value instanceof Duration duration) {
            flat.add(duration.toMillis());
        } else if (value instanceof Boolean flag) {
            flat.add(flag ? 1 : 0);
        } else if (value instanceof List<?> parts) {
            for (int i = 0; i < parts.size(); i++) {
                add(flat, parts.get(i));
            }
        } else {
            flat.add(value instanceof Enum<?> constant ? Labels.of(constant) : value);
        }
    }

    /** The driver finalises a statement after some errors. After others it stays active, and blocks every commit. */
    private SqlError failed(String sql, SQLException e) {
        Prepared prepared = statements.remove(sql);
        if (prepared != null) {
            try {
                prepared.statement.pointer.close();
            } catch (SQLException again) {
                e.addSuppressed(again);
            }
        }
        return new SqlError(e);
    }

    /** SQLite's own handler sleeps up to 100 ms at a time, and would miss the gaps between a busy runner's commits. */
    private final class Polling extends BusyHandler {
        private long since;

        @Override
        protected int callback(int tries) {
            if (tries == 0) {
                since = System.nanoTime();
            }
            LockSupport.parkNanos(tries < 2000 ? 250_000 : 2_000_000);
            return System.nanoTime() - since < busyWait.toNanos() ? 1 : 0;
        }
    }
}
