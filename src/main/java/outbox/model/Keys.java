package outbox.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * Idempotency keys. A generated key is a version 4 UUID whose last 40 bits are the operation's id under a random mask.
 * The store can then find an operation by its key without an index, whose random order would cost a page write per
 * operation. The other 82 bits are random.
 */
public final class Keys {
    public static final long HIGHEST_ID = (1L << 40) - 1;

    private Keys() {}

    public static String generate(long id, RandomGenerator random) {
        long high = (random.nextLong() & ~0xf000L) | 0x4000L;
        long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
        return new UUID(high, (low & ~HIGHEST_ID) | ((id ^ mask(high)) & HIGHEST_ID)).toString();
    }

    /** A UUID that stands for no operation: for a batch, a device or a session. */
    public static String random(RandomGenerator random) {
        return generate(random.nextLong(), random);
    }

    /** The id that {@code key} was generated for, if it was; otherwise a number that matches no such operation. */
    public static long idIn(String key) {
        if (key.length() != 36 || key.charAt(14) != '4') {
            return 0;
        }
        try {
            UUID uuid = UUID.fromString(key);
            return (uuid.getLeastSignificantBits() ^ mask(uuid.getMostSignificantBits())) & HIGHEST_ID;
        } catch (IllegalArgumentException e) {
            return 0;
        }
    }

    public static String check(String key) {
        if (key.length() > Limits.NAME_CHARS) {
            throw Failure.data("the key is over the limit of 255 characters");
        }
        if (key.isEmpty() || !key.equals(key.strip())) {
            throw Failure.data("the key is empty, or begins or ends with a space");
        }
        for (int i = 0; i < key.length(); i++) {
            if (key.charAt(i) < ' ' || key.charAt(i) > '~') {
                throw Failure.data("the key may hold printable ASCII characters only");
            }
        }
        return key;
    }

    /** What tells a repeat of a caller's key from a conflict. */
    public static String contentHash(String method, String url, String group, Body body) {
        MessageDigest digest = sha256();
        digest.update((method + '\0' + url + '\0' + group + '\0').getBytes(UTF_8));
        body.scan(digest::update);
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    /** Of a body alone. */
    public static String bodyHash(Body body) {
        return contentHash("", "", "", body);
    }

    /** Scrambled, so that the two ends of a key do not look alike. */
    private static long mask(long high) {
        return (high * 0x9e3779b97f4a7c15L) >>> 24;
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
