package outbox.store.salvage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as its bytes have it.
 *
 * @param rowId zero in an index, and in a table without row ids
 * @param values each is null, a Long, a String or a byte[]
 */
public record RawRow(long rowId, List<@Nullable Object> values) {
    /** Its first number. From format 2 on, the table T of format F has the tag -(100 F + T). */
    long tag() {
        for (Object value : values) {
            if (value instanceof Long number) {
                return number;
            }
        }
        return 0;
    }

    /** The format that it seems to be of; zero for a row of an index or of SQLite's own schema, which say nothing. */
    int format() {
        long tagged = -(tag() / 100);
        if (tagged >= 2 && tagged < 100) {
            return (int) tagged;
        }
        boolean ofSchema = "table".equals(values.get(0)) || "index".equals(values.get(0));
        return rowId == 0 || ofSchema ? 0 : 1;
    }
}
