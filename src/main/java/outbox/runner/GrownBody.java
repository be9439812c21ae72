package outbox.runner;

import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.store.files.FileBody;

/** A moved file that its writer has added to since. It parks, because a delivery of its first part would delete it. */
final class GrownBody {
    private GrownBody() {}

    /** Why the operation must park; null if its body has not grown. */
    static @Nullable String objection(Operation operation) {
        if (!FileBody.hasGrown(operation.content().body())) {
            return null;
        }
        return "its file grew after it was moved, and is kept whole; once its writer is done, save it with `outbox show "
                + operation.id() + " --body`";
    }
}
