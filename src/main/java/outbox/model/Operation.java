package outbox.model;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.request.Content;
import outbox.request.Options;
import outbox.request.Url;

/** A stored request, or the receipt of one. */
public record Operation(long id, String key, Lane lane, Payload payload, Terms terms, Standing standing) {
    public static final String DAMAGED_BODY = "the stored body is damaged: it fails its checksum";

    /**
     * What it sends, and where.
     *
     * @param origin that of its URL; empty if its kind's config gives that
     * @param json the body was checked to be JSON
     */
    public record Payload(Content content, String origin, Checksum checksum, boolean json) {
        /** Of an operation that is not stored yet. */
        public static Payload unsealed(Content content, String origin, boolean json) {
            return new Payload(content, origin, Checksum.NONE, json);
        }
    }

    /** What was settled when it was enqueued. */
    public record Terms(Role role, Instant enqueuedAt, Expiry expiry) {}

    /**
     * How far it has come.
     *
     * @param receipt it is delivered, and its request can no longer be had
     * @param batch null unless it is in a stored batch
     */
    public record Standing(
            State state, boolean receipt, @Nullable Batch batch, DeliveryState delivery) {
        /** Pending or parked, as {@code delivery} has it. */
        public static Standing of(@Nullable Batch batch, DeliveryState delivery) {
            return new Standing(delivery.state(), false, batch, delivery);
        }
    }

    public Content content() {
        return payload.content;
    }

    public String origin() {
        return payload.origin;
    }

    public Checksum checksum() {
        return payload.checksum;
    }

    public boolean json() {
        return payload.json;
    }

    public Role role() {
        return terms.role;
    }

    public Instant enqueuedAt() {
        return terms.enqueuedAt;
    }

    public Expiry expiry() {
        return terms.expiry;
    }

    public State state() {
        return standing.state;
    }

    public boolean isReceipt() {
        return standing.receipt;
    }

    public @Nullable Batch batch() {
        return standing.batch;
    }

    public DeliveryState delivery() {
        return standing.delivery;
    }

    public Destination destination() {
        return new Destination(lane.kind(), payload.origin);
    }

    /** The key that the server sees. */
    public String sentKey() {
        return standing.batch == null ? key : standing.batch.key();
    }

    /** How many operations move when this one does. */
    public int unitSize() {
        return standing.batch == null ? 1 : standing.batch.size();
    }

    public Operation with(State next, DeliveryState further) {
        return new Operation(id, key, lane, payload, terms, new Standing(next, false, standing.batch, further));
    }

    /** For one that is not stored yet, and so has no checksum to keep. */
    public Operation with(Content other) {
        return new Operation(
                id, key, lane, new Payload(other, payload.origin, payload.checksum, payload.json), terms, standing);
    }

    public Operation as(Role other) {
        return new Operation(id, key, lane, payload, new Terms(other, terms.enqueuedAt, terms.expiry), standing);
    }

    public Operation in(@Nullable Batch other) {
        return new Operation(
                id,
                key,
                lane,
                payload,
                terms,
                new Standing(standing.state, standing.receipt, other, standing.delivery));
    }

    /** The id under which it is claimed: its own, or its batch's. */
    public long unitId() {
        return standing.batch == null ? id : standing.batch.id();
    }

    /** Why it cannot be sent as it was stored; null if it can. This reads the whole body. */
    public @Nullable String damage() {
        return damage(payload.content.bodyOrEmpty());
    }

    /** As {@link #damage()}, with its body read from {@code body}. */
    public @Nullable String damage(Body body) {
        if (!isHeadIntact()) {
            return "the stored request is damaged: it fails its checksum";
        }
        return body.matches(payload.checksum.body()) ? null : causeOfMismatch(body);
    }

    private static String causeOfMismatch(Body body) {
        try (InputStream bytes = body.open()) {
            bytes.skipNBytes(body.length());
            return bytes.read() < 0 ? DAMAGED_BODY : "the stored body has changed: its file grew after it was moved";
        } catch (EOFException cutShort) {
            return DAMAGED_BODY;
        } catch (IOException | UncheckedIOException unreadable) {
            return "the stored body is damaged: its file is missing, or cannot be read";
        }
    }

    /** Under another key, or with other content. Damage to what stays is not forgotten. */
    public Operation rewritten(String newKey, Content newContent, long bodyChecksum, boolean isJson) {
        long request = Checksum.of(newKey, lane, newContent, bodyChecksum).request() ^ checksumError();
        String newOrigin =
                newContent.url().equals(payload.content.url()) ? payload.origin : Url.originOf(newContent.url());
        Checksum sum = new Checksum(request, bodyChecksum);
        return new Operation(id, newKey, lane, new Payload(newContent, newOrigin, sum, isJson), terms, standing);
    }

    private long checksumError() {
        return payload.checksum.request()
                ^ Checksum.of(key, lane, payload.content, payload.checksum.body())
                        .request();
    }

    /** Whether it follows another, or has yet to have its values filled in. */
    public boolean awaits() {
        return payload.content.options().has(Options.Name.AFTER);
    }

    /** Whether all but its body is as it was stored. */
    public boolean isHeadIntact() {
        return checksumError() == 0;
    }

    /** The id of the last operation that moves when this one does. */
    public long lastId() {
        return standing.batch == null ? id : standing.batch.lastId();
    }

    /** A checksum of where it goes, as {@link Content#address} has that. */
    public long address() {
        return Checksum.of("", new Lane(lane.kind(), ""), payload.content.address(), 0)
                .request();
    }

    /** For a write, a checksum of its lane and URL, by which others to that URL are found. Otherwise null. */
    public @Nullable Long target() {
        return payload.content.overwrites() ? targetOf(lane, payload.content.url()) : null;
    }

    public static long targetOf(Lane lane, String url) {
        return Body.of(lane.kind() + '\0' + lane.group() + '\0' + url).checksum();
    }
}
