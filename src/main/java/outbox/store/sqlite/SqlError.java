package outbox.store.sqlite;

import java.io.IOException;
import java.sql.SQLException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import outbox.util.Failure;

/** What went wrong inside SQLite, sorted by what can be done about it. */
public final class SqlError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Type {
        DAMAGE,
        FULL,
        BUSY,
        DISK,
        /** What was written may be on the disk or not. */
        SYNC,
        READ_ONLY,
        UNEXPECTED
    }

    private final Type type;

    SqlError(SQLException cause) {
        super(cause instanceof SQLiteException e ? words(e) : cause.getMessage(), cause);
        type = cause instanceof SQLiteException e ? typeOf(e.getResultCode()) : Type.DISK;
    }

    /** For a file beside the database that failed a transaction. */
    public SqlError(IOException cause, boolean full) {
        super(Failure.cause(cause), cause);
        type = full ? Type.FULL : Type.DISK;
    }

    /** For damage that we find and SQLite does not. */
    public SqlError(String damage) {
        super(damage);
        type = Type.DAMAGE;
    }

    public Type type() {
        return type;
    }

    private static String words(SQLiteException e) {
        String full = String.valueOf(e.getMessage());
        int open = full.indexOf('(');
        return open >= 0 && full.endsWith(")") ? full.substring(open + 1, full.length() - 1) : full;
    }

    private static Type typeOf(SQLiteErrorCode code) {
        if (code == SQLiteErrorCode.SQLITE_IOERR_CORRUPTFS || code == SQLiteErrorCode.SQLITE_IOERR_SHORT_READ) {
            return Type.DAMAGE;
        }
        if (code == SQLiteErrorCode.SQLITE_IOERR_FSYNC) {
            return Type.SYNC;
        }
        return switch (SQLiteErrorCode.getErrorCode(code.code & 0xff)) {
            case SQLITE_CORRUPT, SQLITE_NOTADB -> Type.DAMAGE;
            case SQLITE_FULL -> Type.FULL;
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL -> Type.BUSY;
            case SQLITE_READONLY -> code == SQLiteErrorCode.SQLITE_READONLY ? Type.READ_ONLY : Type.DISK;
            case SQLITE_IOERR, SQLITE_CANTOPEN, SQLITE_PERM, SQLITE_NOMEM -> Type.DISK;
            default -> Type.UNEXPECTED;
        };
    }
}
