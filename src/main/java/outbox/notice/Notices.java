package outbox.notice;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.JsonObject;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.CapacityCheck;
import outbox.intake.EnqueueOptions;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.OperationJson;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/** Turns a transaction's events into operations of the kinds that {@code notify} names, within that transaction. */
public record Notices(StoreConfig config, Instant now, RandomGenerator random) {
    private record Notice(String kind, String json) {}

    /** Says whether it tried to store any. */
    public boolean post(Transaction transaction) {
        List<Notice> notices = new ArrayList<>();
        for (Event event : transaction.takeNewEvents()) {
            if (event instanceof Event.Parked parked) {
                draft(transaction, KindConfig.Topic.PARKED, parked.operation(), null, notices);
            } else if (event instanceof Event.Delivered delivered) {
                draft(transaction, KindConfig.Topic.DELIVERED, delivered.operation(), null, notices);
            } else if (event instanceof Event.Stalled stalled) {
                draft(transaction, KindConfig.Topic.STALLED, stalled.oldest(), stalled, notices);
            }
        }
        // Only now, since making room for one may take the receipt that another is about.
        if (!notices.isEmpty()) {
            store(transaction, notices);
        }
        return !notices.isEmpty();
    }

    private void draft(
            Transaction transaction,
            KindConfig.Topic topic,
            Operation subject,
            Event.@Nullable Stalled stalled,
            List<Notice> notices) {
        String kind = config.of(subject.lane().kind()).notices().get(topic);
        if (kind == null || subject.content().options().has(Options.Name.NOTICE)) {
            return;
        }
        String device = transaction.meta().device();
        Function<Operation, Notice> about = operation -> {
            JsonObject json =
                    new JsonObject().put("event", topic).put("at", now).put("device", device);
            if (stalled != null) {
                json.put("since", stalled.since()).put("detail", stalled.why());
            }
            return new Notice(
                    kind,
                    json.put(
                                    "operation",
                                    OperationJson.of(
                                            operation, stalled == null ? null : stalled.nextAttemptAt(), false))
                            .toString());
        };
        List<Notice> ofMembers = stalled == null ? transaction.operations().unit(subject, about) : List.of();
        notices.addAll(ofMembers.isEmpty() ? List.of(about.apply(subject)) : ofMembers);
    }

    private void store(Transaction transaction, List<Notice> notices) {
        Admission admission = new Admission(transaction, new CapacityCheck(transaction, config.maxSize()), now, random);
        Headers type = Headers.of(List.of(Header.implied(Header.CONTENT_TYPE, Header.JSON)));
        Content request = new Content("POST", "", type, Options.NONE.with(Options.Name.NOTICE, ""), null);
        for (Notice notice : notices) {
            try {
                admission.admit(EnqueueOptions.of(config, notice.kind, "", request, null)
                        .draft(Body.of(notice.json)));
            } catch (Failure refusal) {
                transaction.writer().countDropped(notice.kind);
            }
        }
    }
}
