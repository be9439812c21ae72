package outbox.cli.command;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import outbox.admin.Queries;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.Phrases;
import outbox.cli.session.Session;
import outbox.cli.terminal.JsonObject;
import outbox.cli.terminal.Table;
import outbox.model.DeliveryState;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.request.Secrets;
import outbox.util.Durations;

/** Prints the operations that match a filter, a page at a time: as ids, as JSON or as a table. */
final class Listing {
    static final Flag IDS = Flag.plain("--ids", "Print only ids, to pipe into `retry -` or `discard -`.");

    private final Arguments arguments;
    private final Session session;
    private final Filter filter;

    Listing(Arguments arguments, Session session, Filter filter) {
        arguments.exclude(IDS, Flag.JSON);
        this.arguments = arguments;
        this.session = session;
        this.filter = filter;
        session.noteIfNoStore();
    }

    boolean isForPeople() {
        return !arguments.has(IDS, Flag.JSON);
    }

    /**
     * Returns how many it printed.
     *
     * @param row adds an operation to the table
     */
    long print(Table table, Consumer<Operation> row, long most) {
        long[] printed = {0};
        Queries.list(session.store, filter, page -> {
            for (Queries.Entry entry : page.subList(0, (int) Math.min(page.size(), most - printed[0]))) {
                Operation operation = entry.operation();
                if (isForPeople()) {
                    row.accept(operation);
                } else {
                    session.out.line(
                            arguments.has(IDS)
                                    ? String.valueOf(operation.id())
                                    : json(entry, arguments.has(Flag.REVEAL)).toString());
                }
                printed[0]++;
            }
            if (isForPeople()) {
                table.print();
            }
            return session.out.isOpen() && printed[0] < most;
        });
        session.out.flush();
        return printed[0];
    }

    String age(Operation operation) {
        return Durations.format(
                Duration.between(operation.enqueuedAt(), session.now()).truncatedTo(ChronoUnit.SECONDS));
    }

    /** On a terminal the origin is left to the kind's column, where that has it. */
    String request(Operation operation) {
        String request = Phrases.request(operation, arguments.has(Flag.REVEAL));
        return session.out.isTerminal()
                ? request.replaceFirst(
                        "https?://" + Pattern.quote(operation.lane().kind()) + "(?=/)", "")
                : request;
    }

    static JsonObject json(Queries.Entry entry, boolean reveal) {
        Operation operation = entry.operation();
        String group = operation.lane().group();
        DeliveryState delivery = operation.delivery();
        String url = operation.content().url();
        return new JsonObject()
                .put("id", operation.id())
                .put("key", operation.key())
                .put("kind", operation.lane().kind())
                .put("group", group.isEmpty() ? null : group)
                .put("state", operation.state())
                .put("method", operation.content().method())
                .put("url", url.isEmpty() ? null : reveal ? url : Secrets.maskUrl(url))
                .put("attempts", delivery.attempts())
                .put("enqueued_at", operation.enqueuedAt())
                .put("next_attempt_at", entry.nextAttemptAt())
                .put("parked_reason", delivery.parkedReason())
                .put("last_status", delivery.lastStatus())
                .put("last_error", delivery.lastError())
                .put("last_attempt_at", delivery.lastAttemptAt())
                .put("may_have_been_applied", delivery.unanswered())
                .put("superseded", delivery.superseded())
                .put(
                        "batch_key",
                        operation.batch() == null ? null : operation.batch().key());
    }
}
