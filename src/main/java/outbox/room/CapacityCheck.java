package outbox.room;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.files.Reserve;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Space;
import outbox.store.tables.Transaction;
import outbox.util.Failure;
import outbox.util.Sizes;

/**
 * Whether an operation fits: under its kind's caps, under the store's {@code max_size}, and on the disk. An instance
 * lasts one transaction.
 */
public final class CapacityCheck {
    private static final String ADVICE = "; this was not stored, and nothing was evicted. Deliver or discard some, or ";

    private final Transaction transaction;
    private final StoreConfig config;
    private final Caps caps;
    private final FreeRoom free;
    private final Extras extras;

    /** Of all that this transaction admits. Their replies are read only when it commits. */
    private final Set<Long> parents = new HashSet<>();

    private long refusedBytes;

    public CapacityCheck(Transaction transaction, StoreConfig config) {
        this(transaction, config, new FreeRoom(transaction, config, config.maxSize(), Reserve.SIZE));
    }

    CapacityCheck(Transaction transaction, StoreConfig config, FreeRoom free) {
        this.transaction = transaction;
        this.config = config;
        this.free = free;
        caps = new Caps(transaction);
        extras = new Extras(transaction, config);
    }

    /** Whether it is small enough for its kind's cap and its kind's share of the store, if nothing else were there. */
    public static boolean fitsOnceDrained(Operation operation, StoreConfig config) {
        long cap = config.of(operation.lane().kind()).quota().maxBytes();
        return operation.content().bodyOrEmpty().length() <= cap
                && Space.needFor(operation.lane(), operation.content()) <= config.maxSize() - lastTenth(config);
    }

    /** False only if it would be refused unless others were dropped. It changes nothing, so a reader may ask. */
    public boolean mayFit(Operation operation, KindConfig.Quota quota) {
        FreeRoom.Need need = needOf(operation);
        // The disk is left out, since a body that is linked takes none of it.
        FreeRoom.Need underLimit = new FreeRoom.Need(need.bytes(), 0, need.heldBack());
        return caps.overrun(operation, quota, victims()) == null
                && (free.fits(underLimit, 0) || free.wouldFitWithoutExtras(underLimit, 0));
    }

    /** None so far, for a caller to offer those that its operation replaces. */
    public Victims victims() {
        return new Victims(transaction, config);
    }

    /** What the last operation that the store refused had needed; zero if none was refused. */
    public long refusedBytes() {
        return refusedBytes;
    }

    /**
     * Refuses, or else removes those that the operation replaces and what {@code drop-oldest} asks for. Returns how
     * many it dropped.
     *
     * @param victims those that it replaces
     * @param follows the operations that it follows
     */
    public int makeRoomFor(Operation operation, KindConfig.Quota quota, Victims victims, List<Long> follows) {
        parents.addAll(follows);

        // A line that is only being kept for a person to look at must not push good ones out.
        boolean dropsOldest = quota.dropOldest() && operation.state() == State.PENDING;
        if (!dropsOldest || operation.content().bodyOrEmpty().length() > quota.maxBytes()) {
            refuseAtCap(operation, quota, victims);
        }
        FreeRoom.Need need = needOf(operation);
        // Before any are chosen to be dropped, since extras may leave room enough.
        letExtrasGo(
                need,
                victims.room(),
                operation.role() == Role.USER ? () -> extras.giveWayToWork(parents) : extras::giveWayToRecords);
        if (dropsOldest) {
            chooseOldest(operation, quota, need, victims);
        }
        take(need, victims.room());
        return victims.remove();
    }

    /** For a body that takes the place of the operation's. */
    public void makeRoomFor(Operation operation, Body body) {
        long oldLength = operation.content().bodyOrEmpty().length();
        if (operation.role() == Role.USER) {
            checkGrowth(operation.lane().kind(), body.length() - oldLength);
        }
        FreeRoom.Need need = new FreeRoom.Need(body.length(), body instanceof ScratchFile ? 0 : body.length(), 0);
        letExtrasGo(need, oldLength, extras::giveWayToRecords);
        take(need, oldLength);
    }

    /**
     * Fails if the bodies that users have stored in the kind would grow past its {@code max_size}. Nothing is dropped
     * for an amendment, even under {@code drop-oldest}.
     */
    public void checkGrowth(String kind, long growth) {
        KindConfig.Quota quota = config.of(kind).quota();
        if (growth > 0 && caps.isPastSize(kind, Role.USER, growth, quota)) {
            throw new Failure(
                    Failure.Type.FULL,
                    "the kind " + kind + " has no room for " + Sizes.format(growth) + " more (its max_size is "
                            + Sizes.format(quota.maxBytes()) + "). Deliver or discard some, or raise that.");
        }
    }

    /** For an operation, or each of its batch, whose URL, headers or options become those of {@code changed}. */
    public void makeRoomFor(Operation operation, Content changed) {
        long growth = Space.needFor(operation.lane(), changed) - Space.needFor(operation.lane(), operation.content());
        long bytes = Math.max(0, growth) * operation.unitSize();
        FreeRoom.Need need = new FreeRoom.Need(bytes, bytes, 0);
        letExtrasGo(need, 0, extras::giveWayToRecords);
        take(need, 0);
    }

    private void refuseAtCap(Operation operation, KindConfig.Quota quota, Victims victims) {
        String cap = caps.overrun(operation, quota, victims);
        if (cap != null) {
            String kind = operation.lane().kind();
            throw new Failure(
                    Failure.Type.FULL, "the kind " + kind + " is full (its " + cap + ")" + ADVICE + "raise that.");
        }
    }

    /** The last tenth of the store is for kinds that hold less than a tenth, so that none starves another. */
    private FreeRoom.Need needOf(Operation operation) {
        Body body = operation.content().bodyOrEmpty();
        long bytes = FreeRoom.roomOf(operation, config);
        long overhead = bytes - body.length();
        KindCounts counts = transaction.kinds().counts(operation.lane().kind());
        long held = counts.bytes() + (counts.waiting() + counts.parked()) * overhead;
        long tenth = lastTenth(config);
        return new FreeRoom.Need(bytes, body instanceof ScratchFile ? overhead : bytes, held < tenth ? 0 : tenth);
    }

    static long lastTenth(StoreConfig config) {
        return config.maxSize() / 10;
    }

    /** None goes for an operation that would be refused even if all did. */
    private void letExtrasGo(FreeRoom.Need need, long freed, BooleanSupplier giveWay) {
        if (free.fits(need, freed)) {
            return;
        }
        free.measureExactly();
        if (!free.wouldFitWithoutExtras(need, freed)) {
            return;
        }
        while (!free.fits(need, freed) && giveWay.getAsBoolean()) {
            free.measure();
            caps.forget();
        }
    }

    /** If too few can be dropped for a cap, the operation is still admitted, and is among the next to go. */
    private void chooseOldest(Operation operation, KindConfig.Quota quota, FreeRoom.Need need, Victims victims) {
        String kind = operation.lane().kind();
        boolean anyParked = transaction.kinds().counts(kind).parked() > 0;
        long last = 0;
        long sparedBatch = 0;
        while (true) {
            boolean lacksRoom = caps.isPastSize(operation, quota, victims) || !free.fits(need, victims.room());
            if (!lacksRoom && caps.overrun(operation, quota, victims) == null) {
                return;
            }
            // Those that are parked take room, but do not count as pending.
            Operation oldest = transaction
                    .operations()
                    .oldestAfter(last, sparedBatch, kind, operation.role(), lacksRoom && anyParked)
                    .orElse(null);
            if (oldest == null) {
                return;
            }
            last = oldest.id();
            if (mayHoldAParent(oldest) || !victims.offerToDrop(oldest)) {
                sparedBatch = oldest.unitId();
            }
        }
    }

    private boolean mayHoldAParent(Operation unit) {
        return parents.stream().anyMatch(parent -> parent >= unit.unitId() && parent <= unit.lastId());
    }

    private void take(FreeRoom.Need need, long freed) {
        if (free.fits(need, freed)) {
            free.take(need, freed);
            return;
        }
        refusedBytes = need.bytes() + need.heldBack();
        String calls = Calls.blame(transaction);
        if (free.fitsUnderLimit(need, freed)) {
            throw new Failure(Failure.Type.FULL, "the disk is full" + calls + ADVICE + "free some space.");
        }
        String share = need.heldBack() > 0 ? ", and its last tenth is for kinds that hold little" : "";
        String limit = "max_size is " + Sizes.format(config.maxSize()) + share;
        throw new Failure(Failure.Type.FULL, "the store is full (" + limit + ")" + calls + ADVICE + "raise max_size.");
    }
}
