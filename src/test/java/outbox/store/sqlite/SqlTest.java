package outbox.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlTest {
    @Test
    void aConnectionCommitsAgainOnceALockThatItWaitedForInVainIsFree(@TempDir Path directory) throws IOException {
        Path file = Files.createFile(directory.resolve("test.db"));
        try (Sql holder = Sql.open(file);
                Sql waiter = Sql.open(file)) {
            holder.script("PRAGMA journal_mode = WAL; CREATE TABLE t (n); BEGIN IMMEDIATE");
            waiter.setBusyWait(Duration.ZERO);
            assertThatThrownBy(() -> waiter.update("BEGIN IMMEDIATE")).hasMessageContaining("locked");
            holder.script("ROLLBACK");

            waiter.update("BEGIN IMMEDIATE");
            waiter.update("INSERT INTO t VALUES (7)");
            waiter.update("COMMIT");

            assertThat(holder.number("SELECT n FROM t")).isEqualTo(7);
        }
    }

    @Test
    void whatIsDeferredComesBeforeTheNextStatementUnlessItIsRolledBack() {
        try (Sql sql = Sql.inMemory()) {
            sql.script("CREATE TABLE t (n); BEGIN");
            sql.defer(() -> sql.update("INSERT INTO t VALUES (1)"));
            sql.defer(() -> sql.update("INSERT INTO t VALUES (2)"));
            assertThat(sql.list("SELECT n FROM t", Row::number)).containsExactly(1L, 2L);

            sql.defer(() -> sql.update("INSERT INTO t VALUES (3)"));
            sql.rollBack();

            assertThat(sql.number("SELECT count(*) FROM t")).isZero();
        }
    }
}
