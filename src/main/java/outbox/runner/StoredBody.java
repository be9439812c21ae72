package outbox.runner;

import java.io.InputStream;
import outbox.body.Body;
import outbox.store.Store;
import outbox.util.Failure;

/** The body of an operation in flight, which is read from the store each time so as not to be held in memory. */
record StoredBody(Store store, long id, long length, long checksum) implements Body {
    @Override
    public InputStream open() {
        return store.read(transaction -> transaction.operations().find(id))
                .map(operation -> operation.content().bodyOrEmpty())
                .filter(body -> body.matches(checksum))
                .orElseThrow(() -> new Failure(Failure.Type.STORE, "the body of #" + id + " can no longer be read"))
                .open();
    }
}
