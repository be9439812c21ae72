package outbox.cli.command;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import outbox.admin.Queries;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Session;
import outbox.cli.terminal.Table;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.OperationJson;
import outbox.util.Durations;

/** Prints the operations that match a filter, a page at a time: as ids, as JSON or as a table. */
final class Listing {
    static final Flag IDS = Flag.plain("--ids", "Print only ids, to pipe into `retry -` or `discard -`.");

    private final Arguments arguments;
    private final Session session;
    private final Filter filter;
    private final KindUrls urls;

    Listing(Arguments arguments, Session session, Filter filter) {
        arguments.exclude(IDS, Flag.JSON);
        this.arguments = arguments;
        this.session = session;
        this.filter = filter;
        urls = new KindUrls(session);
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
                                    : OperationJson.of(operation, entry.nextAttemptAt(), arguments.has(Flag.REVEAL))
                                            .toString());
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
        String request = urls.request(operation, arguments.has(Flag.REVEAL));
        return session.out.isTerminal()
                ? request.replaceFirst(
                        "https?://" + Pattern.quote(operation.lane().kind()) + "(?=/)", "")
                : request;
    }
}
