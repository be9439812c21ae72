package outbox.support;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.sqlite.JDBC;
import outbox.store.tables.Schema;

/** SQL on a store from outside, as someone with the sqlite3 shell could run it. */
public final class Raw {
    private Raw() {}

    public static Connection connect(Path store) throws SQLException {
        return new JDBC().connect("jdbc:sqlite:" + store.resolve("outbox.db"), new Properties());
    }

    public static void execute(Path store, String sql) {
        try (Connection connection = connect(store);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    public static long number(Path store, String sql) {
        try (Connection connection = connect(store);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** The commits in the WAL, which starts afresh at each checkpoint. */
    public static long commits(Path store) throws IOException {
        ByteBuffer wal = ByteBuffer.wrap(Files.readAllBytes(store.resolve("outbox.db-wal")));
        long commits = 0;
        for (int frame = 32;
                frame < wal.limit() && wal.getLong(frame + 8) == wal.getLong(16);
                frame += 24 + Schema.PAGE_SIZE) {
            commits += wal.getInt(frame + 4) == 0 ? 0 : 1;
        }
        return commits;
    }
}
