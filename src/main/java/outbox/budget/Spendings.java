package outbox.budget;

import java.util.List;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** What has been used of each kind's budget, and under the empty kind of the store's. */
final class Spendings {
    private final Sql sql;

    Spendings(Sql sql) {
        this.sql = sql;
    }

    public List<String> kinds() {
        return sql.list("SELECT kind FROM spending", Row::text);
    }

    public Spending of(String kind) {
        return Spending.parse(sql.first("SELECT ledger FROM spending WHERE kind = ?", Row::text, kind)
                .orElse(""));
    }

    /** Writes only what differs. */
    public void set(String kind, Spending spending) {
        sql.update(
                "INSERT INTO spending (kind, ledger) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET ledger = ?2 WHERE ledger <> ?2",
                kind,
                spending.text());
    }
}
