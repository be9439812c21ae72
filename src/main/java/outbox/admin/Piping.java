package outbox.admin;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.admin.Rewrite.Example;
import outbox.admin.Rewrite.Pipe;
import outbox.body.Body;
import outbox.chain.Placeholders;
import outbox.config.StoreConfig;
import outbox.intake.CheckedBody;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.store.Store;
import outbox.store.files.OpenBody;
import outbox.util.Failure;

/** The first step of a {@link Rewrite}: runs the command for each body, checks what it prints, and sets that aside. */
final class Piping {
    private static final int EXAMPLE_BYTES = 2 << 10;

    private final Store store;
    private final Selection selection;
    private final StoreConfig config;
    private final RewriteChange change;
    private final Consumer<String> refuse;
    private final Map<String, Long> growth = new HashMap<>();

    private @Nullable RewrittenBodies bodies;
    private @Nullable Example example;
    private long sameBodies;

    /** {@code refuse} is told why, for each operation or batch that is left as it is. */
    Piping(Store store, Selection selection, StoreConfig config, RewriteChange change, Consumer<String> refuse) {
        this.store = store;
        this.selection = selection;
        this.config = config;
        this.change = change;
        this.refuse = refuse;
    }

    /** Null until the command has been run. */
    @Nullable
    RewrittenBodies bodies() {
        return bodies;
    }

    /** By how many bytes the users' bodies of each kind are to grow. */
    Map<String, Long> growth() {
        return growth;
    }

    @Nullable
    Example example() {
        return example;
    }

    long sameBodies() {
        return sameBodies;
    }

    /** For an operation, or for the selected members of its batch. */
    void pipeUnit(Operation first, Pipe pipe) throws IOException {
        if (bodies == null) {
            bodies = new RewrittenBodies(store.folder());
        }
        List<RewrittenBodies.Result> unit = new ArrayList<>();
        long grown = 0;
        for (long id : selectedMembers(first)) {
            // The page that it came in is as old as the commands before it have taken.
            Operation member =
                    store.read(transaction -> transaction.operations().find(id)).orElse(null);
            if (member == null
                    || member.state() == State.DELIVERED
                    || !member.sentKey().equals(first.sentKey())) {
                refuse.accept(Rewrite.changedMeanwhile(id));
                return;
            }
            Body old = OpenBody.of(member.content().bodyOrEmpty());
            try {
                if (old == null || (!change.force() && member.damage(old) != null)) {
                    refuse.accept(
                            "#" + id
                                    + " is damaged, or has just gone. Check it with `outbox show`; --force pipes what is there");
                    return;
                }
                if (old.length() > 0) {
                    RewrittenBodies.Result result = pipeOne(member, old, pipe, bodies);
                    unit.add(result);
                    if (result.body() != null && member.role() == Role.USER) {
                        grown += result.length() - old.length();
                    }
                }
            } finally {
                if (old instanceof OpenBody open) {
                    open.close();
                }
            }
        }
        String objection =
                change.force() ? null : Changes.guard(first, change.with(unit).changesBody());
        if (objection != null && change.named()) {
            throw Failure.data("#" + first.id() + " " + objection + ". Nothing was changed.");
        } else if (objection != null) {
            refuse.accept("#" + first.id() + " " + objection);
        } else if (!unit.isEmpty()) {
            bodies.add(unit);
            growth.merge(first.lane().kind(), grown, Long::sum);
        }
    }

    private List<Long> selectedMembers(Operation first) {
        if (first.batch() == null) {
            return List.of(first.id());
        }
        List<Long> members = store.read(transaction -> transaction.operations().unit(first, Operation::id).stream()
                .filter(id -> selection.includes(transaction, id))
                .toList());
        return members.isEmpty() ? List.of(first.id()) : members;
    }

    private RewrittenBodies.Result pipeOne(Operation operation, Body old, Pipe pipe, RewrittenBodies into)
            throws IOException {
        try {
            pipe.run(operation, old, into.begin(Math.max(config.maxSize(), old.length())));
        } catch (IOException e) {
            into.checkDisk();
            throw unfit(operation, "failed: " + e.getMessage(), pipe);
        }
        Body output = into.lastOutput();
        if (output.length() == 0) {
            throw unfit(operation, "printed nothing", pipe);
        }
        long fingerprint = RewrittenBodies.fingerprint(operation);
        if (!changes(operation, old, output, pipe)) {
            sameBodies++;
            return new RewrittenBodies.Result(operation.id(), fingerprint, null);
        }
        String lost = change.force() ? null : lostName(operation, old, output);
        if (lost != null) {
            throw unfit(operation, "dropped {{" + lost + "}}, which is bound; use --force if that is meant", pipe);
        }
        if (example == null) {
            example = new Example(operation.id(), startOf(old), startOf(output));
        }
        return new RewrittenBodies.Result(operation.id(), fingerprint, output);
    }

    /** A reading that has only lost its timestamp gets the same one back, which is no change. */
    private boolean changes(Operation operation, Body old, Body output, Pipe pipe) {
        if (!NewBody.differs(operation, old, output)) {
            return false;
        }
        CheckedBody checked;
        try {
            checked = change.newBody().check(operation, output, RewriteChange.mustBeJson(operation));
        } catch (Failure e) {
            throw unfit(operation, "printed what cannot be sent: " + e.sentence(), pipe);
        }
        return NewBody.differs(operation, old, requireNonNull(checked.body()));
    }

    /** A bound name that the old body had, and that now stands nowhere. A mangled one would be sent as it is. */
    private static @Nullable String lostName(Operation operation, Body old, Body output) {
        if (!operation.awaits()) {
            return null;
        }
        Set<String> before = Placeholders.unused(operation.content().withBody(old), operation.json());
        return Placeholders.unused(operation.content().withBody(output), operation.json()).stream()
                .filter(name -> !before.contains(name))
                .findFirst()
                .orElse(null);
    }

    private static Failure unfit(Operation operation, String what, Pipe pipe) {
        String complaint = pipe.complaint();
        return Failure.data("for #" + operation.id() + " the command " + what + ". Nothing was changed."
                + (complaint.isEmpty() ? "" : " It said: " + complaint));
    }

    private static Body startOf(Body body) {
        if (body.length() <= EXAMPLE_BYTES) {
            return Body.of(body.bytes());
        }
        return Body.join(List.of(Body.of(body.slice(0, EXAMPLE_BYTES).bytes()), Body.of("...")));
    }
}
