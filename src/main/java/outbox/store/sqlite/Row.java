package outbox.store.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.sqlite.core.Codes;
import org.sqlite.core.DB;
import outbox.body.Body;
import outbox.model.Deadline;
import outbox.util.Failure;
import outbox.util.Labels;

/** The current row of a query. Each call reads the next column. */
public final class Row {
    private final DB database;
    private final long statement;
    private int column;

    Row(DB database, long statement) {
        this.database = database;
        this.statement = statement;
    }

    public long number() {
        try {
            return database.column_long(statement, column++);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    public @Nullable Long numberOrNull() {
        try {
            if (database.column_type(statement, column) != Codes.SQLITE_NULL) {
                return number();
            }
            column++;
            return null;
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    public byte @Nullable [] bytesOrNull() {
        try {
            return database.column_blob(statement, column++);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    /** As bytes, because the driver's way to text calls back into Java to make a buffer. */
    public @Nullable String textOrNull() {
        byte[] bytes = bytesOrNull();
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    public String text() {
        String text = textOrNull();
        if (text == null) {
            throw new SqlError("a row lacks a value that it must have");
        }
        return text;
    }

    public byte[] bytes() {
        return requireNonNullElse(bytesOrNull(), Body.EMPTY.bytes());
    }

    public int integer() {
        return (int) number();
    }

    public boolean flag() {
        return number() != 0;
    }

    public Instant instant() {
        return Instant.ofEpochMilli(number());
    }

    public Deadline deadline() {
        return new Deadline(instant(), Duration.ofMillis(number()));
    }

    public @Nullable Integer integerOrNull() {
        Long value = numberOrNull();
        return value == null ? null : value.intValue();
    }

    public @Nullable Instant instantOrNull() {
        Long value = numberOrNull();
        return value == null ? null : Instant.ofEpochMilli(value);
    }

    public @Nullable Duration durationOrNull() {
        Long value = numberOrNull();
        return value == null ? null : Duration.ofMillis(value);
    }

    public <E extends Enum<E>> @Nullable E constantOrNull(E[] constants) {
        String label = textOrNull();
        try {
            return label == null ? null : Labels.parse(constants, label);
        } catch (Failure e) {
            throw new SqlError("a row holds an impossible state");
        }
    }

    public void skip(int columns) {
        column += columns;
    }
}
