package outbox.model;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What parked operations have in common if they stopped for the same cause. Errors that differ only in a number or an
 * id count as one. {@code status} counts by this, and {@code --like} selects by it.
 *
 * @param shape the error without its words that hold a digit
 */
public record ErrorGroup(Reason reason, @Nullable Integer status, String shape) {
    public static ErrorGroup of(Reason reason, @Nullable Integer status, String error) {
        return new ErrorGroup(reason, status, shapeOf(error));
    }

    /** Null unless the operation is parked. */
    public static @Nullable ErrorGroup of(Operation operation) {
        DeliveryState delivery = operation.delivery();
        Reason reason = delivery.parkedReason();
        if (reason == null) {
            return null;
        }
        return of(reason, delivery.lastStatus(), requireNonNullElse(delivery.lastError(), ""));
    }

    private static String shapeOf(String error) {
        StringBuilder shape = new StringBuilder();
        int wordStart = 0;
        boolean numbered = false;
        for (int i = 0; i <= error.length(); i++) {
            char c = i < error.length() ? error.charAt(i) : ' ';
            if (Character.isLetterOrDigit(c) || c == '-' || c == '_') {
                numbered |= Character.isDigit(c);
            } else {
                shape.append(error, numbered ? i : wordStart, i).append(c);
                wordStart = i + 1;
                numbered = false;
            }
        }
        return shape.toString();
    }
}
