package outbox.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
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
import org.sqlite.jdbc4.JDBC4Connection;
import outbox.operation.Labels;
import outbox.operation.Url;

/** One SQLite connection, with its statements kept prepared. */
final class Sql implements AutoCloseable {
    static final Duration BUSY_WAIT = Duration.ofSeconds(30);

    private final SQLiteConnection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private Duration busyWait = BUSY_WAIT;

    private Sql(String name) {
        NativeLibrary.locate();
        Properties properties = new Properties();
        properties.setProperty(
                SQLiteConfig.Pragma.OPEN_MODE.pragmaName,
                String.valueOf(SQLiteOpenMode.READWRITE.flag | SQLiteOpenMode.OPEN_URI.flag));
        try {
            connection = new JDBC4Connection("jdbc:sqlite:" + name, name, properties);
            // Set on the config, this only stops the driver's own BEGIN and COMMIT. We issue ours.
            connection.getConnectionConfig().setAutoCommit(false);
            connection.getConnectionConfig().setGetGeneratedKeys(false);
            BusyHandler.setHandler(connection, new Polling());
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    /** The file must exist: it is created elsewhere, with the right mode and owner. */
    static Sql open(Path file) {
        return new Sql("file:" + Url.encode(file.toString().getBytes(UTF_8)));
    }

    static Sql inMemory() {
        return new Sql(":memory:");
    }

    /** Runs any number of statements to their end, and drops their results. */
    void script(String sql) {
        try {
            connection.getDatabase()._exec(sql);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    /** Returns the number of rows changed. */
    int update(String sql, @Nullable Object... arguments) {
        try {
            return bound(sql, arguments).executeUpdate();
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** Shows each row to {@code visitor} until it returns false. */
    void each(String sql, Predicate<Row> visitor, @Nullable Object... arguments) {
        try (ResultSet results = bound(sql, arguments).executeQuery()) {
            Row row = new Row(results);
            boolean more = true;
            while (more && row.advance()) {
                more = visitor.test(row);
            }
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    <T> List<T> list(String sql, Function<Row, T> reader, @Nullable Object... arguments) {
        List<T> rows = new ArrayList<>();
        each(sql, row -> rows.add(reader.apply(row)), arguments);
        return rows;
    }

    <T> Optional<T> first(String sql, Function<Row, T> reader, @Nullable Object... arguments) {
        try (ResultSet results = bound(sql, arguments).executeQuery()) {
            Row row = new Row(results);
            return row.advance() ? Optional.of(reader.apply(row)) : Optional.empty();
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** The first column of the first row; zero where there is none. */
    long number(String sql, @Nullable Object... arguments) {
        return first(sql, Row::number, arguments).orElse(0L);
    }

    void setBusyWait(Duration wait) {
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

    private PreparedStatement bound(String sql, @Nullable Object[] arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, stored(arguments[i]));
        }
        return statement;
    }

    private static @Nullable Object stored(@Nullable Object value) {
        if (value instanceof Instant instant) {
            return instant.toEpochMilli();
        }
        if (value instanceof Duration duration) {
            return duration.toMillis();
        }
        return value instanceof Enum<?> constant ? Labels.of(constant) : value;
    }

    /** The driver finalises a statement that fails. */
    private SqlError failed(String sql, SQLException e) {
        statements.remove(sql);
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
