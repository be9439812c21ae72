package outbox.config.toml;

import static outbox.config.toml.Key.withDefault;
import static outbox.config.toml.Key.withDerivedDefault;
import static outbox.config.toml.Syntax.COUNT;
import static outbox.config.toml.Syntax.DURATION;
import static outbox.config.toml.Syntax.FLAG;
import static outbox.config.toml.Syntax.TEXT;
import static outbox.config.toml.Syntax.oneOf;

import java.time.Duration;
import outbox.config.KindConfig.Batching;
import outbox.model.BatchFormat;
import outbox.util.Limits;

/** The keys inside {@code batch}. */
final class BatchKeys {
    private static final int LARGEST_BATCH = 10_000;

    private static final KeyTable TABLE = new KeyTable();
    private static final Key<BatchFormat.Shape> FORMAT =
            TABLE.add(withDerivedDefault("format", oneOf(BatchFormat.Shape.values()), BatchKeys::usualShape));
    private static final Key<String> FIELD = TABLE.add(Key.of("field", TEXT));
    private static final Key<Integer> SIZE = TABLE.add(withDefault("size", COUNT, 100));
    private static final Key<Long> MAX_BYTES = TABLE.add(withDefault("max_bytes", Syntax.SIZE, 1L << 20));
    private static final Key<Integer> THRESHOLD = TABLE.add(withDerivedDefault("threshold", COUNT, SIZE::get));
    private static final Key<Duration> INTERVAL = TABLE.add(withDefault("interval", DURATION, Duration.ofSeconds(10)));
    private static final Key<Boolean> SPLIT = TABLE.add(withDefault("split", FLAG, true));

    /** The batches are not compressed yet, since {@code gzip} is a key of the kind. */
    static final Syntax<Batching> SYNTAX = TABLE.readBy(BatchKeys::read);

    private BatchKeys() {}

    private static BatchFormat.Shape usualShape(TomlTable batch) {
        return FIELD.isIn(batch) ? BatchFormat.Shape.OBJECT : BatchFormat.Shape.ARRAY;
    }

    private static Batching read(TomlTable batch) {
        int size = SIZE.get(batch);
        if (size > LARGEST_BATCH) {
            throw batch.wrong(SIZE.name(), "must be 10000 or less");
        }
        long maxBytes = MAX_BYTES.get(batch);
        if (maxBytes > Limits.LINE_BYTES) {
            throw batch.wrong(MAX_BYTES.name(), "must be 64MiB or less");
        }
        return new Batching(size, maxBytes, format(batch), THRESHOLD.get(batch), INTERVAL.get(batch), SPLIT.get(batch));
    }

    private static BatchFormat format(TomlTable batch) {
        BatchFormat.Shape shape = FORMAT.get(batch);
        if (shape == BatchFormat.Shape.OBJECT) {
            return new BatchFormat(shape, FIELD.get(batch), false);
        }
        if (FIELD.isIn(batch)) {
            throw batch.wrong(FIELD.name(), "goes only with format = \"object\"; remove it");
        }
        return new BatchFormat(shape, "", false);
    }
}
