package outbox.budget;

import java.util.List;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** The table of what has been used of each budget. */
final class Spendings {
    /** In the place of a kind, for the store's own budget. */
    static final String STORE = "";

    private final Sql sql;

    Spendings(Sql sql) {
        this.sql = sql;
    }

    List<String> kinds() {
        return sql.list("SELECT kind FROM spending", Row::text);
    }

    Spending of(String kind) {
        return Spending.parse(sql.first("SELECT ledger FROM spending WHERE kind = ?", Row::text, kind)
                .orElse(""));
    }

    /** Writes only what differs. */
    void set(String kind, Spending spending) {
        sql.update(
                "INSERT INTO spending (kind, ledger) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET ledger = ?2 WHERE ledger <> ?2",
                kind,
                spending.text());
    }
}
