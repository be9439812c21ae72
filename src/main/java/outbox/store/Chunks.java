package outbox.store;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.model.Operation;
import outbox.store.sqlite.Row;

/** Bodies too large to keep in their operation's row. */
final class Chunks {
    static final int INLINE_BYTES = 8 << 10;

    private static final int CHUNK_BYTES = 256 << 10;

    private static final Unit DELETE =
            new Unit("DELETE FROM chunk WHERE operation_id IN (SELECT id FROM operation WHERE $UNIT AND body IS NULL)");

    private final Transaction transaction;

    Chunks(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Stores a large body, and returns what belongs in the row: a small body's bytes, or else null. */
    byte @Nullable [] put(long id, @Nullable Body body) {
        if (body == null) {
            return null;
        }
        if (body.length() <= INLINE_BYTES) {
            return body.bytes();
        }
        try (InputStream in = body.open()) {
            for (long position = 0; position < body.length(); position += CHUNK_BYTES) {
                byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, body.length() - position)];
                new DataInputStream(in).readFully(chunk);
                transaction.sql.update("INSERT INTO chunk VALUES (?, ?, ?)", id, position, chunk);
            }
            return null;
        } catch (IOException e) {
            throw Store.unusable(transaction.store.folder(), e);
        }
    }

    /** Also those of the rest of its batch. */
    void delete(Operation operation) {
        DELETE.update(transaction.sql, operation);
    }

    /** Reads the next two columns, body_length and body. */
    @Nullable
    Body read(long id, Row row) {
        Long length = row.numberOrNull();
        byte[] inline = row.bytesOrNull();
        if (length == null) {
            return null;
        }
        return inline != null ? Body.of(inline) : new Stored(transaction.store, id, length);
    }

    /** Fetches each chunk in a transaction of its own, so that none stays open across a request. */
    private record Stored(Store store, long id, long length) implements Body {
        @Override
        public InputStream open() {
            return new BlockStream() {
                private long position;

                @Override
                protected byte[] next() throws IOException {
                    if (position >= length) {
                        return new byte[0];
                    }
                    byte[] chunk = store.read(transaction -> transaction.sql.first(
                                    "SELECT bytes FROM chunk WHERE operation_id = ? AND position = ?",
                                    Row::bytes,
                                    id,
                                    position))
                            .orElseThrow(() ->
                                    new EOFException("part of the body of #" + id + " is no longer in the store"));
                    position += chunk.length;
                    return chunk;
                }
            };
        }
    }
}
