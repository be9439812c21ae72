package outbox.notice;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.JsonObject;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.Admission;
import outbox.intake.EnqueueOptions;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.OperationJson;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.room.CapacityCheck;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Hostname;

/** Turns a transaction's events into operations of the kinds that {@code notify} names. */
public final class Notices implements Feature {
    private record Notice(String kind, JsonObject json) {}

    private final Transaction transaction;
    private final Supplier<StoreConfig> config;
    private final Clock clock;
    private final RandomGenerator random;
    private final List<Notice> drafts = new ArrayList<>();

    /** What a salvage parks is reported by the salvage. */
    private boolean salvaging;

    public Notices(Transaction transaction, Supplier<StoreConfig> config, Clock clock, RandomGenerator random) {
        this.transaction = transaction;
        this.config = config;
        this.clock = clock;
        this.random = random;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            if (event instanceof Event.Salvaged) {
                salvaging = true;
            } else if (event instanceof Event.Parked parked) {
                draftForEachMember(KindConfig.Topic.PARKED, parked.operation());
            } else if (event instanceof Event.Delivered delivered) {
                draftForEachMember(KindConfig.Topic.DELIVERED, delivered.operation());
            } else if (event instanceof Event.Stalled stalled) {
                draft(stalled);
            }
        }
        // The notices are stored last, since making room for one may take the receipt that another is about.
        if (!drafts.isEmpty()) {
            store();
        }
    }

    private void draftForEachMember(KindConfig.Topic topic, Operation subject) {
        String kind = recipient(topic, subject);
        if (kind == null) {
            return;
        }
        Function<Operation, Notice> about =
                member -> new Notice(kind, heading(topic).put("operation", OperationJson.of(member, null, false)));
        List<Notice> ofMembers = transaction.operations().unit(subject, about);
        drafts.addAll(ofMembers.isEmpty() ? List.of(about.apply(subject)) : ofMembers);
    }

    private void draft(Event.Stalled stalled) {
        String kind = recipient(KindConfig.Topic.STALLED, stalled.oldest());
        if (kind != null) {
            JsonObject json = heading(KindConfig.Topic.STALLED)
                    .put("since", stalled.since())
                    .put("detail", stalled.why())
                    .put("operation", OperationJson.of(stalled.oldest(), stalled.nextAttemptAt(), false));
            drafts.add(new Notice(kind, json));
        }
    }

    /** Null if nobody is to be told. */
    private @Nullable String recipient(KindConfig.Topic topic, Operation subject) {
        if (salvaging || subject.role() != Role.USER) {
            return null;
        }
        return config.get().of(subject.lane().kind()).recipients().get(topic);
    }

    private JsonObject heading(KindConfig.Topic topic) {
        return new JsonObject()
                .put("event", topic)
                .put("at", clock.now())
                .put("device", transaction.meta().device())
                .put("host", Hostname.get());
    }

    private void store() {
        StoreConfig settings = config.get();
        Admission admission = new Admission(transaction, new CapacityCheck(transaction, settings), clock.now(), random);
        Headers type = Headers.of(List.of(Header.implied(Header.CONTENT_TYPE, Header.JSON)));
        Content request = new Content("POST", "", type, null);
        for (Notice notice : drafts) {
            try {
                admission.admit(EnqueueOptions.of(settings, notice.kind, "", request, null)
                        .draft(Body.of(notice.json.toString()))
                        .as(Role.NOTICE));
            } catch (Failure refusal) {
                transaction.writer().countDropped(notice.kind);
            }
        }
        drafts.clear();
    }
}
