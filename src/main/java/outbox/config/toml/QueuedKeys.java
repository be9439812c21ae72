package outbox.config.toml;

import java.util.List;
import outbox.config.QueuedReply;

/** The key {@code queued}. */
public final class QueuedKeys {
    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Integer> STATUS = TABLE.add(Key.withDefault(
            "status", Syntax.parsedBy(QueuedReply::status).writtenBy(Syntax::bare), QueuedReply.DEFAULT.status()));
    private static final Key<String> BODY =
            TABLE.add(Key.offByDefault("body", Syntax.parsedBy(text -> text), QueuedReply.DEFAULT.body()));

    private static final Key<QueuedReply> QUEUED =
            Key.of("queued", TABLE.readBy(table -> new QueuedReply(STATUS.get(table), BODY.get(table))));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(QUEUED), List.of());

    private QueuedKeys() {}
}
