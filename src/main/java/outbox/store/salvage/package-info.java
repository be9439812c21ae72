/**
 * Saves what a damaged database still holds, in any format that was ever released. It reads the file and its WAL
 * without SQLite, so a ruined page costs only the rows on it, and it never changes the original. It reports how many
 * operations were lost, or that it cannot tell. It assumes that a last commit which looks torn was never acknowledged.
 *
 * <p>{@link outbox.store.salvage.Salvage} runs the stages: {@code Wal}, {@code Pages} and {@code RawRows} read,
 * {@code RowCopier} writes, {@code Losses} counts, and {@link outbox.store.salvage.Repair} rebuilds.
 */
@NullMarked
package outbox.store.salvage;

import org.jspecify.annotations.NullMarked;
