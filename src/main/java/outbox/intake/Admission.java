package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.chain.Chain;
import outbox.chain.ImportedFollower;
import outbox.chain.Link;
import outbox.late.Dating;
import outbox.model.Action;
import outbox.model.Batch;
import outbox.model.Checksum;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.room.CapacityCheck;
import outbox.room.Victims;
import outbox.store.files.SourceFile;
import outbox.store.tables.KnownKeys;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/** One transaction's new operations: their keys, their room, and their rows. */
public final class Admission {
    private final Transaction transaction;
    private final CapacityCheck capacity;
    private final Instant now;
    private final RandomGenerator random;
    private final Dating dating = new Dating();

    public Admission(Transaction transaction, CapacityCheck capacity, Instant now, RandomGenerator random) {
        this.transaction = transaction;
        this.capacity = capacity;
        this.now = now;
        this.random = random;
    }

    /** Throws a refusal. */
    public EnqueueResult admit(NewOperation draft) {
        SourceFile moved = draft.moved();
        long earlier = moved == null ? 0 : transaction.knownKeys().movedAs(draft.moveName());
        if (earlier != 0) {
            transaction.meta().noteRepeat();
            return new EnqueueResult.Stored(
                    earlier,
                    transaction.operations().find(earlier).orElseThrow().key(),
                    true,
                    0,
                    null);
        }
        if (moved != null) {
            moved.checkUnchanged();
        }
        EnqueueResult result = admit(draft.operation().awaits() ? withParents(draft) : draft, null);
        if (moved != null && result instanceof EnqueueResult.Stored stored) {
            transaction.knownKeys().beginMove(draft.moveName(), stored.id());
        }
        return result;
    }

    /** One that is gone is no reason to refuse the only copy of its follower, which parks. */
    private NewOperation withParents(NewOperation draft) {
        Content content = draft.operation().content();
        Chain chain = Chain.of(content.options());
        NewOperation.GivenKey given = draft.givenKey();
        if (given != null && given.imported()) {
            Chain here = chain.with(
                    link -> new Link.Open(idOf(given.parents().get(link.parent())), link.name(), link.source()));
            return draft.with(content.with(here.into(content.options())));
        }
        for (long parent : chain.parents()) {
            if (parent < 1 || parent > transaction.meta().lastId()) {
                throw Link.Open.noSuchParent(parent);
            }
        }
        return draft;
    }

    /** Zero if the store does not know it. */
    private long idOf(NewOperation.@Nullable Parent parent) {
        return parent == null ? 0 : transaction.knownKeys().idOf(parent.kind(), parent.key());
    }

    /** Every check comes before the first change, so a refusal removes nothing. */
    private EnqueueResult admit(NewOperation draft, @Nullable Failure conflict) {
        Lane lane = draft.operation().lane();
        if (transaction.meta().pauses().stopIntake(lane.kind())) {
            throw new Failure(
                    Failure.Type.PAUSED, "intake is paused, so this was not stored; `outbox resume` opens it");
        }
        NewOperation.GivenKey given = draft.givenKey();
        KnownKeys.Use use = given == null
                ? null
                : transaction
                        .knownKeys()
                        .use(
                                lane,
                                given.key(),
                                given.contentHash(),
                                draft.operation().content())
                        .orElse(null);
        if (given == null || use == null) {
            return add(draft, conflict);
        }
        if (use.discarded() != null) {
            boolean same = given.imported()
                    ? use.discarded()
                            == Checksum.of(given.key(), lane, draft.operation().content())
                                    .request()
                    : use.same();
            return same && !given.force() ? new EnqueueResult.Discarded(use.id(), given.key()) : add(draft, conflict);
        }
        if (isRepeat(use, given, draft.operation())) {
            transaction.meta().noteRepeat();
            return new EnqueueResult.Stored(use.id(), given.key(), true, 0, conflict);
        }
        Failure refusal = new Failure(
                Failure.Type.CONFLICT,
                "the key \"" + given.key() + "\" already belongs to #" + use.id()
                        + ", which has other content; use another key, or discard that one first");
        if (draft.onConflict() == null) {
            throw refusal;
        }
        return admit(draft.onConflict().apply(refusal), refusal);
    }

    private EnqueueResult.Stored add(NewOperation draft, @Nullable Failure conflict) {
        long id = transaction.meta().nextId();
        String key = draft.givenKey() != null ? draft.givenKey().key() : Keys.generate(id, random);
        Body body = draft.operation().content().body();
        if (draft.stamping() != null && body != null) {
            body = draft.stamping().apply(body, key, now, transaction.meta(), random);
        }
        Operation operation = draft.complete(id, key, body, now, dating);
        checkBatch(operation);
        List<Long> parents =
                operation.awaits() ? Chain.of(operation.content().options()).parents() : List.of();
        Victims replaced = draft.replace() ? replacedBy(operation, draft.sender()) : capacity.victims();
        int dropped = capacity.makeRoomFor(operation, draft.config().quota(), replaced, parents);
        boolean imported = draft.givenKey() != null && draft.givenKey().imported();
        Operation added = imported
                ? transaction.writer().addAsItWas(operation)
                : transaction.writer().add(operation);
        if (imported) {
            transaction
                    .events()
                    .add(new Event.Commanded(Action.IMPORT, added.lane().kind(), 1, "last: #" + id));
        }
        if (draft.lastReply().length() > 0 && added.delivery().hasBegun()) {
            transaction.editor().setReply(added, draft.lastReply());
        }
        if (draft.sender() != null) {
            transaction.editor().setSender(operation, draft.sender());
        }
        if (draft.givenKey() != null) {
            transaction.knownKeys().add(operation, draft.givenKey().contentHash());
        }
        dating.noteStored(operation, draft.handling().undated(), transaction.events());
        return new EnqueueResult.Stored(id, key, false, dropped, conflict);
    }

    /** Those that wait with its method and URL. */
    private Victims replacedBy(Operation operation, @Nullable String sender) {
        Chain chain = Chain.of(operation.content().options());
        Victims older = capacity.victims();
        transaction.operations().eachWaitingLike(operation.lane(), operation.content(), sender, old -> {
            if (chain.mayReplace(old)) {
                older.offerToReplace(old);
            }
            return true;
        });
        return older;
    }

    private boolean isRepeat(KnownKeys.Use use, NewOperation.GivenKey given, Operation offered) {
        if (!given.imported()) {
            return use.same();
        }
        Operation stored = transaction
                .operations()
                .find(use.id())
                .filter(old -> old.key().equals(given.key()))
                .orElse(null);
        if (stored == null) {
            return use.same();
        }
        boolean delivered = stored.state() == State.DELIVERED;
        if (delivered && use.same()) {
            return true;
        }
        if (offered.awaits()) {
            // This store made the key if it has no hash for it.
            boolean likely =
                    use.same() || transaction.knownKeys().contentHash(stored).isEmpty();
            return new ImportedFollower(offered).mayBe(stored, likely);
        }
        return use.same() && !wasEdited(stored, offered.content());
    }

    /** The hash that came with an import says nothing of that. */
    private static boolean wasEdited(Operation stored, Content imported) {
        return !stored.content().method().equals(imported.method())
                || !stored.content().url().equals(imported.url())
                || !stored.content().options().equals(imported.options())
                || stored.checksum().body() != imported.bodyOrEmpty().checksum();
    }

    /** An imported batch moves as one, so an export that was edited must not leave its members unlike. */
    private void checkBatch(Operation operation) {
        Batch batch = operation.batch();
        Operation first = batch == null
                ? null
                : transaction.operations().firstOfBatch(batch.key()).orElse(null);
        if (first != null && !shared(first).equals(shared(operation))) {
            throw Failure.data("it differs from #" + first.id()
                    + ", which is in the same batch; change all of a batch alike, or remove its batch_ fields");
        }
    }

    private static List<Object> shared(Operation member) {
        Batch batch = requireNonNull(member.batch());
        return List.of(
                member.lane(),
                member.state(),
                batch.size(),
                batch.format(),
                member.content().withBody(null));
    }
}
