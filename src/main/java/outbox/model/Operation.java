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

/**
 * A stored request, or the receipt of one.
 *
 * @param json the body was checked to be JSON
 */
public record Operation(
        long id,
        String key,
        Lane lane,
        String origin,
        State state,
        Content content,
        Checksum checksum,
        boolean json,
        Instant enqueuedAt,
        Expiry expiry,
        @Nullable Batch batch,
        DeliveryState delivery) {

    public static final String DAMAGED_BODY = "the stored body is damaged: it fails its checksum";

    public Destination destination() {
        return new Destination(lane.kind(), origin);
    }

    /** The key that the server sees. */
    public String sentKey() {
        return batch == null ? key : batch.key();
    }

    /** How many operations move when this one does. */
    public int unitSize() {
        return batch == null ? 1 : batch.size();
    }

    public Operation with(State next, DeliveryState further) {
        return new Operation(id, key, lane, origin, next, content, checksum, json, enqueuedAt, expiry, batch, further);
    }

    /** For one that is not stored yet, and so has no checksum to keep. */
    public Operation with(Content other) {
        return new Operation(id, key, lane, origin, state, other, checksum, json, enqueuedAt, expiry, batch, delivery);
    }

    public Operation in(@Nullable Batch other) {
        return new Operation(
                id, key, lane, origin, state, content, checksum, json, enqueuedAt, expiry, other, delivery);
    }

    /** The id under which it is claimed: its own, or its batch's. */
    public long unitId() {
        return batch == null ? id : batch.id();
    }

    /** Why it cannot be sent as it was stored; null if it can. This reads the whole body. */
    public @Nullable String damage() {
        return damage(content.bodyOrEmpty());
    }

    /** As {@link #damage()}, with its body read from {@code body}. */
    public @Nullable String damage(Body body) {
        if (!isHeadIntact()) {
            return "the stored request is damaged: it fails its checksum";
        }
        return body.matches(checksum.body()) ? null : causeOfMismatch(body);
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
        String newOrigin = newContent.url().equals(content.url()) ? origin : Url.originOf(newContent.url());
        Checksum sum = new Checksum(request, bodyChecksum);
        return new Operation(
                id, newKey, lane, newOrigin, state, newContent, sum, isJson, enqueuedAt, expiry, batch, delivery);
    }

    private long checksumError() {
        return checksum.request()
                ^ Checksum.of(key, lane, content, checksum.body()).request();
    }

    /** Whether it follows another, or has yet to have its values filled in. */
    public boolean awaits() {
        return content.options().has(Options.Name.AFTER);
    }

    /** Whether it is delivered, and its request can no longer be had. */
    public boolean isReceipt() {
        return state == State.DELIVERED && !isHeadIntact();
    }

    /** Whether outbox itself made it, to end an upload that was given up. */
    public boolean isAbort() {
        return content.options().has(Options.Name.STOP_UPLOAD);
    }

    /** Whether all but its body is as it was stored. */
    public boolean isHeadIntact() {
        return checksumError() == 0;
    }

    /** The id of the last operation that moves when this one does. */
    public long lastId() {
        return batch == null ? id : batch.lastId();
    }

    /** A checksum of where it goes, as {@link Content#address} has that. */
    public long address() {
        return addressOf(lane.kind(), content);
    }

    public static long addressOf(String kind, Content content) {
        return Checksum.of("", new Lane(kind, ""), content.address(), 0).request();
    }
}
