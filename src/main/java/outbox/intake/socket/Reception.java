package outbox.intake.socket;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.intake.NewOperation;
import outbox.model.Event;
import outbox.store.files.BodyCollector;
import outbox.store.files.Folder;
import outbox.util.Failure;

/** Stores what local clients send. Requests that come together share a commit. */
public final class Reception {
    private final Intake intake;
    private final GroupCommit commits;

    public Reception(Intake intake) {
        this.intake = intake;
        commits = new GroupCommit(intake, false);
    }

    public Folder folder() {
        return intake.folder();
    }

    /** As {@link ClientRequest#receiveBody}, for a request that is to be kept. */
    public @Nullable Body receive(ClientRequest request, String kind, StoreConfig config, BodyCollector collector)
            throws IOException, HttpException {
        try {
            return request.receiveBody(collector, config.maxSize());
        } catch (Failure noRoom) {
            throw noted(kind, noRoom);
        }
    }

    /** Makes the operation of a request, which may turn out too large for its kind. */
    public NewOperation draft(String kind, Supplier<NewOperation> drafting) {
        try {
            return drafting.get();
        } catch (Failure e) {
            boolean lacksRoom = e.type() == Failure.Type.FULL || e.type() == Failure.Type.TOO_LARGE;
            throw lacksRoom ? noted(kind, e) : e;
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

    /** The intake logs its own refusals, but is never offered this request. */
    private Failure noted(String kind, Failure refusal) {
        intake.noteRefusals(List.of(new Event.Refused(kind, refusal)));
        return refusal;
    }
}
