package outbox.admin;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Operation;
import outbox.model.State;
import outbox.room.CapacityCheck;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Numbers;

/**
 * Pipes bodies through a command, in two steps. {@link #prepare} runs the command for each, with no transaction open,
 * and changes nothing. {@link #apply} then changes each operation that is still as it was read.
 */
public final class Rewrite implements AutoCloseable {
    /** The command. */
    public interface Pipe {
        /** Runs it for one body. If it fails, the message of the exception says how. */
        void run(Operation operation, Body input, OutputStream output) throws IOException;

        /** The start of what the last run wrote to its standard error. */
        default String complaint() {
            return "";
        }
    }

    /** The start of a body, before and after. */
    public record Example(long id, Body before, Body after) {}

    /** A transaction takes no more than this, so that a runner gets between. */
    private static final int PAGE_UNITS = 100;

    private static final long PAGE_BYTES = 1 << 20;

    /** What a transaction did about one operation or batch: changed it, refused it, or found nothing to do. */
    private record Outcome(
            @Nullable Operation changed, @Nullable String objection) {}

    private final Store store;
    private final Selection selection;
    private final StoreConfig config;
    private final RewriteChange change;
    private final Piping piping;

    private long changed;
    private long lastChanged;
    private long refused;
    private String firstObjection = "";

    public Rewrite(
            Store store, Selection selection, StoreConfig config, boolean force, Clock clock, RandomGenerator random) {
        this.store = store;
        this.selection = selection;
        this.config = config;
        change = new RewriteChange(new NewBody(config, clock, random), selection.ids() != null, force, List.of());
        piping = new Piping(store, selection, config, change, this::refuse);
    }

    /** About how many times the command will run. */
    public long count() {
        return new BulkChange(store, selection, change)
                .run(true, operation -> {})
                .changed();
    }

    /**
     * Fails if the command fails for any body, prints nothing, or prints what the kind does not take or has no room
     * for.
     */
    public void prepare(Pipe pipe) {
        BulkChange.Report report = new BulkChange(store, selection, change).run(true, first -> {
            try {
                piping.pipeUnit(first, pipe);
            } catch (IOException e) {
                throw diskFailure(e);
            }
        });
        refused += report.refused();
        if (report.refused() > 0) {
            firstObjection = report.firstObjection();
        }
        checkCaps();
    }

    /** The first body that the command changed. */
    public @Nullable Example example() {
        return piping.example();
    }

    /** How many bodies the command printed as they were. */
    public long sameBodies() {
        return piping.sameBodies();
    }

    /** As {@link BulkChange#run}. */
    public BulkChange.Report apply(boolean dryRun, Consumer<Operation> onChanged) {
        RewrittenBodies bodies = piping.bodies();
        try {
            while (bodies != null && bodies.hasNext()) {
                for (Outcome outcome : applyPage(bodies, dryRun)) {
                    if (outcome.objection != null) {
                        refuse(outcome.objection);
                    } else if (outcome.changed != null) {
                        changed += outcome.changed.unitSize();
                        lastChanged = outcome.changed.id();
                        onChanged.accept(outcome.changed);
                    }
                }
            }
        } catch (IOException e) {
            throw diskFailure(e);
        } catch (Failure e) {
            throw withProgress(e);
        }
        return new BulkChange.Report(changed, refused, firstObjection);
    }

    @Override
    public void close() {
        RewrittenBodies bodies = piping.bodies();
        try {
            if (bodies != null) {
                bodies.close();
            }
        } catch (IOException e) {
            // The files were only being read.
        }
    }

    /** Each change checks its kind's cap too, but would then stop half way. */
    private void checkCaps() {
        try {
            store.read(transaction -> {
                piping.growth().forEach(new CapacityCheck(transaction, config)::checkGrowth);
                return true;
            });
        } catch (Failure e) {
            throw withProgress(e);
        }
    }

    private List<Outcome> applyPage(RewrittenBodies from, boolean dryRun) throws IOException {
        List<List<RewrittenBodies.Result>> page = new ArrayList<>();
        List<ScratchFile> copies = new ArrayList<>();
        try {
            long bytes = 0;
            while (from.hasNext() && page.size() < PAGE_UNITS && bytes < PAGE_BYTES) {
                List<RewrittenBodies.Result> unit = from.next();
                bytes += unit.stream().mapToLong(RewrittenBodies.Result::length).sum();
                boolean large = !dryRun && unit.size() == 1 && unit.get(0).length() > PAGE_BYTES;
                page.add(large ? List.of(inOwnFile(unit.get(0), copies)) : unit);
            }
            Function<Transaction, List<Outcome>> work = transaction -> page.stream()
                    .map(unit -> applyUnit(transaction, unit, dryRun))
                    .toList();
            return dryRun ? store.read(work) : store.write(work);
        } finally {
            copies.forEach(ScratchFile::close);
        }
    }

    /** The transaction then only has to rename the file. */
    private RewrittenBodies.Result inOwnFile(RewrittenBodies.Result result, List<ScratchFile> copies)
            throws IOException {
        ScratchFile file = new ScratchFile(store.folder());
        copies.add(file);
        requireNonNull(result.body()).writeTo(file.out());
        file.sync();
        return new RewrittenBodies.Result(result.id(), result.fingerprint(), file);
    }

    private Outcome applyUnit(Transaction transaction, List<RewrittenBodies.Result> unit, boolean dryRun) {
        for (RewrittenBodies.Result result : unit) {
            boolean asRead = transaction
                    .operations()
                    .find(result.id())
                    .filter(now ->
                            now.state() != State.DELIVERED && RewrittenBodies.fingerprint(now) == result.fingerprint())
                    .isPresent();
            if (!asRead) {
                return new Outcome(null, changedMeanwhile(result.id()));
            }
        }
        Operation first = transaction.operations().find(unit.get(0).id()).orElseThrow();
        RewriteChange ofUnit = change.with(unit);
        if (!ofUnit.changesBody() && !ofUnit.goesInLine(first)) {
            return new Outcome(null, null);
        }
        String objection = BulkChange.objection(ofUnit, transaction, first);
        if (objection != null) {
            return new Outcome(null, objection);
        }
        if (!dryRun) {
            BulkChange.apply(ofUnit, transaction, first);
        }
        return new Outcome(first, null);
    }

    private void refuse(String objection) {
        if (refused++ == 0) {
            firstObjection = objection;
        }
    }

    private Failure diskFailure(IOException e) {
        if (!Folder.isLackOfRoom(e)) {
            return withProgress(store.folder().unusable(e));
        }
        String why = "the disk of " + store.folder().path() + " has no room for the new bodies; free some space";
        return withProgress(new Failure(Failure.Type.FULL, why));
    }

    /** The operator must know where to go on, since a command may not bear being run twice on one body. */
    private Failure withProgress(Failure failure) {
        String done = changed == 0
                ? "Nothing was changed."
                : "Before that, " + Numbers.count(changed, "operation") + " changed, up to #" + lastChanged + ".";
        return new Failure(failure.type(), failure.sentence().replaceFirst("\\.$", "") + ". " + done);
    }

    static String changedMeanwhile(long id) {
        return "#" + id + " was changed, delivered or discarded while the command ran";
    }
}
