package outbox.request;

import java.util.Base64;
import outbox.body.Text;
import outbox.util.Failure;

/**
 * One request header.
 *
 * @param implied a default that a flag brought along, such as the type of {@code -d}; the kind's config outranks it
 */
public record Header(String name, String value, boolean implied) {
    public static final String KEY = "Idempotency-Key";
    public static final String AUTHORIZATION = "Authorization";
    public static final String CONTENT_TYPE = "Content-Type";
    public static final String FORM = "application/x-www-form-urlencoded";
    public static final String JSON = "application/json";

    /** Refuses what could never be sent, or could smuggle in another header. */
    public static Header of(String name, String value) {
        if (!isToken(name)) {
            // The name is not repeated: with a missing colon it holds the secret.
            throw Failure.data("a header's name is empty or holds a space or other character that HTTP forbids");
        }
        if (!isSendable(value)) {
            throw Failure.data("the header " + name + " holds a line break or other control character");
        }
        return new Header(name, value.strip(), false);
    }

    public static Header implied(String name, String value) {
        return new Header(name, value, true);
    }

    public static Header basic(String name, String userAndPassword) {
        return of(name, "Basic " + Base64.getEncoder().encodeToString(Text.bytes(userAndPassword)));
    }

    public boolean is(String other) {
        return name.equalsIgnoreCase(other);
    }

    public boolean describesBody() {
        return name.regionMatches(true, 0, "Content-", 0, "Content-".length()) || is("Upload-Metadata");
    }

    /** Whether it says how the body is framed, which only the transport may say. */
    public boolean frames() {
        return is("Content-Length") || is("Transfer-Encoding");
    }

    public static boolean isToken(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > 'z' ? c != '|' && c != '~' : !Character.isLetterOrDigit(c) && "!#$%&'*+-.^_`".indexOf(c) < 0) {
                return false;
            }
        }
        return !text.isEmpty();
    }

    public static boolean isSendable(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (Character.isISOControl(value.charAt(i)) && value.charAt(i) != '\t') {
                return false;
            }
        }
        return true;
    }
}
