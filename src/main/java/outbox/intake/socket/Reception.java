package outbox.intake.socket;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Event;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Failure;

/** Stores what local clients send. Requests that come together share a commit. */
public final class Reception {
    private final Folder folder;
    private final GroupCommit commits;
    private final Consumer<Event.Refused> onRefused;

    /** {@code onRefused} is told of each body that had no room even before it was offered to {@code intake}. */
    public Reception(Intake intake, Consumer<Event.Refused> onRefused) {
        folder = intake.folder();
        commits = new GroupCommit(intake, false);
        this.onRefused = onRefused;
    }

    public Folder folder() {
        return folder;
    }

    /** As {@link ClientRequest#receiveBody}, for a request that is to be kept. */
    public @Nullable Body receive(ClientRequest request, String kind, StoreConfig config, Spool spool)
            throws IOException, HttpException {
        try {
            return request.receiveBody(spool, config.maxSize());
        } catch (Failure noRoom) {
            // Intake logs its own refusals, but never sees this one.
            onRefused.accept(new Event.Refused(kind, noRoom));
            throw noRoom;
        }
    }

    /**
     * Returns once the operation is durable, or throws the refusal.
     *
     * @param onId told the operation's id before a runner can see it
     */
    public EnqueueResult.Stored store(NewOperation operation, StoreConfig config, LongConsumer onId) {
        Consumer<EnqueueResult> beforeCommit = result -> {
            if (result instanceof EnqueueResult.Stored stored) {
                onId.accept(stored.id());
            }
        };
        List<EnqueueResult> results = new ArrayList<>();
        commits.add(operation, beforeCommit, results::add);
        commits.commit(config);
        return results.get(0).orThrow(failure -> failure);
    }
}
