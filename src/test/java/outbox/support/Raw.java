package outbox.support;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.sqlite.JDBC;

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
}
