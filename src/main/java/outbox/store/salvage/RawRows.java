package outbox.store.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decodes every table row that can still be read from {@link Pages}. */
final class RawRows {
    private static final int TABLE_LEAF = 13;
    private static final int INDEX_LEAF = 10;
    private static final int INDEX_INTERIOR = 2;
    private static final int MOST_IN_TABLE = Pages.SIZE - 35;
    private static final int MOST_IN_INDEX = (Pages.SIZE - 12) * 64 / 255 - 23;
    private static final int LEAST_LOCAL = (Pages.SIZE - 12) * 32 / 255 - 23;
    /** An overflow page begins with the number of the next. */
    private static final int IN_OVERFLOW_PAGE = Pages.SIZE - Integer.BYTES;

    private static final int LARGEST_ROW = 2 << 20;
    private static final int[] INTEGER_BYTES = {0, 1, 2, 3, 4, 6, 8};

    private final Pages pages;

    RawRows(Pages pages) {
        this.pages = pages;
    }

    /** Goes on until {@code visitor} returns false. */
    void each(Predicate<RawRow> visitor) {
        // Page 1 holds only the schema.
        for (int number = 2; number <= pages.count(); number++) {
            ByteBuffer page = pages.read(number);
            int type = page.get(0);
            if (!pages.mayHoldRows(number) || (type != TABLE_LEAF && type != INDEX_LEAF && type != INDEX_INTERIOR)) {
                continue;
            }
            int header = type == INDEX_INTERIOR ? 12 : 8;
            for (int cell = 0; cell < Math.min(page.getChar(3), (Pages.SIZE - header) / 2); cell++) {
                RawRow row = read(page, type, page.getChar(header + 2 * cell));
                if (row != null && !visitor.test(row)) {
                    return;
                }
            }
        }
    }

    private @Nullable RawRow read(ByteBuffer page, int type, int offset) {
        try {
            // An interior cell begins with the number of its child.
            page.position(offset + (type == INDEX_INTERIOR ? 4 : 0));
            long size = varint(page);
            long rowId = type == TABLE_LEAF ? varint(page) : 0;
            int mostLocal = type == TABLE_LEAF ? MOST_IN_TABLE : MOST_IN_INDEX;
            return size < 1 || size > LARGEST_ROW
                    ? null
                    : new RawRow(rowId, values(payload(page, (int) size, mostLocal)));
        } catch (BufferUnderflowException | IllegalArgumentException | IndexOutOfBoundsException ruined) {
            return null;
        }
    }

    /** The part in the page, and then the chain of overflow pages. */
    private ByteBuffer payload(ByteBuffer page, int size, int mostLocal) {
        int local = bytesInPage(size, mostLocal);
        byte[] payload = new byte[size];
        page.get(payload, 0, local);
        int next = local < size ? page.getInt() : 0;
        for (int filled = local; filled < size; filled += IN_OVERFLOW_PAGE) {
            if (next < 2 || next > pages.count()) {
                throw new BufferUnderflowException();
            }
            ByteBuffer overflow = pages.read(next);
            next = overflow.getInt();
            overflow.get(payload, filled, Math.min(size - filled, IN_OVERFLOW_PAGE));
        }
        return ByteBuffer.wrap(payload);
    }

    /** A row that is too large keeps in its page what would not fill an overflow page, if that fits. */
    private static int bytesInPage(int size, int mostLocal) {
        if (size <= mostLocal) {
            return size;
        }
        int rest = LEAST_LOCAL + (size - LEAST_LOCAL) % IN_OVERFLOW_PAGE;
        return rest <= mostLocal ? rest : LEAST_LOCAL;
    }

    private static List<@Nullable Object> values(ByteBuffer header) {
        int headerSize = (int) varint(header);
        ByteBuffer data = header.duplicate().position(headerSize);
        List<@Nullable Object> values = new ArrayList<>();
        while (header.position() < headerSize) {
            values.add(value(varint(header), data));
        }
        if (data.hasRemaining() || values.isEmpty()) {
            throw new IllegalArgumentException("longer than its values");
        }
        return values;
    }

    /** {@code type} is a serial type: null, a whole number, the constant 0 or 1, or from 12 on a blob or a text. */
    private static @Nullable Object value(long type, ByteBuffer data) {
        if (type == 0) {
            return null;
        }
        if (type == 8 || type == 9) {
            return type - 8;
        }
        if (type > 0 && type < INTEGER_BYTES.length) {
            long number = data.get();
            for (int i = 1; i < INTEGER_BYTES[(int) type]; i++) {
                number = number << 8 | (data.get() & 0xff);
            }
            return number;
        }
        if (type < 12 || (type - 12) / 2 > data.remaining()) {
            throw new IllegalArgumentException("no value of ours");
        }
        byte[] bytes = new byte[(int) (type - 12) / 2];
        data.get(bytes);
        return type % 2 == 0 ? bytes : new String(bytes, UTF_8);
    }

    private static long varint(ByteBuffer in) {
        long value = 0;
        for (int i = 0; i < 8; i++) {
            byte next = in.get();
            value = value << 7 | (next & 0x7f);
            if (next >= 0) {
                return value;
            }
        }
        return value << 8 | (in.get() & 0xff);
    }
}
