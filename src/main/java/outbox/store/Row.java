package outbox.store;

import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.operation.Body;
import outbox.operation.Deadline;

/** The current row of a query. Each call reads the next column. */
final class Row {
    private final ResultSet results;
    private int column;

    Row(ResultSet results) {
        this.results = results;
    }

    boolean advance() throws SQLException {
        column = 0;
        return results.next();
    }

    long number() {
        try {
            return results.getLong(++column);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    @Nullable
    Long numberOrNull() {
        long value = number();
        try {
            return value == 0 && results.wasNull() ? null : value;
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    @Nullable
    String textOrNull() {
        try {
            return results.getString(++column);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    byte @Nullable [] bytesOrNull() {
        try {
            return results.getBytes(++column);
        } catch (SQLException e) {
            throw new SqlError(e);
        }
    }

    String text() {
        String text = textOrNull();
        if (text == null) {
            throw new SqlError("a row lacks a value that it must have");
        }
        return text;
    }

    byte[] bytes() {
        return requireNonNullElse(bytesOrNull(), Body.EMPTY.bytes());
    }

    int integer() {
        return (int) number();
    }

    boolean flag() {
        return number() != 0;
    }

    Instant instant() {
        return Instant.ofEpochMilli(number());
    }

    Deadline deadline() {
        return new Deadline(instant(), Duration.ofMillis(number()));
    }

    @Nullable
    Integer integerOrNull() {
        Long value = numberOrNull();
        return value == null ? null : value.intValue();
    }

    @Nullable
    Instant instantOrNull() {
        Long value = numberOrNull();
        return value == null ? null : Instant.ofEpochMilli(value);
    }

    @Nullable
    Duration durationOrNull() {
        Long value = numberOrNull();
        return value == null ? null : Duration.ofMillis(value);
    }
}
