package outbox.cli.command;

import java.util.function.Consumer;
import outbox.admin.BulkChange;
import outbox.admin.Queries;
import outbox.admin.Selection;
import outbox.cli.args.Arguments;
import outbox.cli.report.Phrases;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.log.Topic;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.util.Numbers;

/** Runs a change for {@code retry}, {@code discard} or {@code amend}, and says what it did. */
final class BulkReport {
    /** A change that is ready to be made, as by {@link BulkChange#run}. */
    interface Work {
        BulkChange.Report run(boolean dryRun, Consumer<Operation> onChanged);
    }

    private BulkReport() {}

    /** @param done the verb, as in "3 operations retried" */
    static int run(Arguments arguments, Session session, Selection selection, BulkChange.Change change, String done) {
        return run(arguments, session, new BulkChange(session.store, selection, change)::run, done);
    }

    static int run(Arguments arguments, Session session, Work work, String done) {
        boolean dryRun = arguments.has(Selectors.DRY_RUN);
        long[] batches = {0};
        long[] risky = {0};
        session.noteIfNoStore();
        session.caller.shows(Topic.PARKED);
        long orphansBefore = Queries.orphans(session.store);
        BulkChange.Report report = work.run(dryRun, operation -> {
            if (dryRun) {
                session.out.line(Phrases.unit(operation.id(), operation.unitSize()) + " "
                        + new KindUrls(session).request(operation, false));
            }
            batches[0] += operation.unitSize() > 1 ? 1 : 0;
            risky[0] +=
                    operation.delivery().unanswered() || operation.delivery().parkedReason() == Reason.UNCERTAIN
                            ? operation.unitSize()
                            : 0;
        });
        session.out.line(Numbers.count(report.changed(), "operation") + (dryRun ? " would be " : " ") + done);
        if (batches[0] > 0) {
            session.say("A stored batch goes whole, so that includes every member of " + batches[0]
                    + (batches[0] == 1 ? " batch." : " batches."));
        }
        if (risky[0] > 0) {
            session.say(risky[0] + " of them may have been applied already.");
        }
        if (!dryRun && report.changed() > 0) {
            session.store.catchUp();
            long orphaned = Queries.orphans(session.store) - orphansBefore;
            if (orphaned > 0) {
                session.say(Numbers.count(orphaned, "follower") + " parked with that; see "
                        + session.suggest("list-failed") + ".");
            }
            session.store.tidy();
        }
        if (report.refused() == 0) {
            return Exit.OK;
        }
        session.warn(report.refused() + " left as " + (report.refused() == 1 ? "it was: " : "they were. The first: ")
                + report.firstObjection() + ".");
        return Exit.DATA;
    }
}
