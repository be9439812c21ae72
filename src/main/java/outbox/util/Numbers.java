package outbox.util;

/** Numbers as people write and read them. */
public final class Numbers {

    private Numbers() {}

    public static int positive(String text) {
        if (!isDigits(text) || text.length() > 9 || Integer.parseInt(text) < 1) {
            throw Failure.data("\"" + text + "\" is not a whole number from 1 to 999999999");
        }
        return Integer.parseInt(text);
    }

    public static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** "1 operation", "2 operations". */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    static String unit(String text) {
        return text.substring(numberEnd(text)).strip();
    }

    /** The leading number, or -1 where there is none. */
    static double amount(String text) {
        try {
            return Double.parseDouble(text.substring(0, numberEnd(text)));
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private static int numberEnd(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        return end;
    }
}
