package outbox.intake;

/**
 * Finds the records in JSON that runs over many lines: each top-level value, or each element of a top-level array. It
 * follows only strings and brackets, since a parser could not go on after a bad record. One that breaks off takes in
 * all up to the next brace that begins a line.
 */
final class JsonRecords {
    /** Where a byte stands. */
    enum Place {
        BETWEEN,
        INSIDE,
        LAST,
        /** The record ended before it, and it must be shown again. */
        BEYOND
    }

    private boolean inArray;
    private boolean inRecord;
    private boolean bracketed;
    private boolean inString;
    private boolean escaped;
    private boolean broken;
    private int depth;
    private byte previous = '\n';
    private byte lastToken;

    /** It starts between two records. */
    JsonRecords(boolean inArray) {
        this.inArray = inArray;
    }

    Place next(byte b) {
        Place place = inRecord ? within(b) : between(b);
        inRecord = place == Place.INSIDE;
        if (place != Place.BEYOND) {
            previous = b;
            lastToken = isSpace(b) ? lastToken : b;
        }
        return place;
    }

    /** Whether the input may have ended within a number. */
    boolean isInArray() {
        return inArray;
    }

    private Place between(byte b) {
        if (isSpace(b) || b == 0 || (inArray && b == ',')) {
            return Place.BETWEEN;
        }
        if (b == (inArray ? ']' : '[')) {
            inArray = !inArray;
            return Place.BETWEEN;
        }
        bracketed = b == '{' || b == '[';
        depth = bracketed ? 1 : 0;
        inString = b == '"';
        escaped = false;
        broken = false;
        return Place.INSIDE;
    }

    private Place within(byte b) {
        boolean lineEnd = b == '\n' || b == '\r';
        boolean beginsLine = previous == '\n' || previous == '\r' || previous == 0;
        if (b == '{' && beginsLine && (broken || (lastToken != '[' && lastToken != ',' && lastToken != ':'))) {
            return Place.BEYOND;
        }
        broken |= b == 0 || (inString && lineEnd);
        if (broken) {
            return Place.INSIDE;
        }
        if (inString) {
            inString = escaped || b != '"';
            escaped = !escaped && b == '\\';
            return Place.INSIDE;
        }
        inString = b == '"';
        if (!bracketed) {
            return lineEnd || (inArray && (b == ',' || b == ']')) ? Place.BEYOND : Place.INSIDE;
        }
        if (b == '{' || b == '[') {
            depth++;
        } else if (b == '}' || b == ']') {
            depth--;
        }
        return depth == 0 ? Place.LAST : Place.INSIDE;
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t' || b == '\n' || b == '\r';
    }
}
