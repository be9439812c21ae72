package outbox.request;

import java.util.Set;
import outbox.body.Body;
import outbox.body.Json;
import outbox.util.Failure;

/** What marks a request as one that only asks, whichever way it comes in. */
public final class Asking {
    /** A longer body is not looked into. */
    public static final int LARGEST_BODY = 16 << 10;

    /** The field of an OAuth login. */
    public static final String GRANT = "grant_type";

    /** The safe methods of IANA's registry, apart from GET, by which devices also report. */
    private static final Set<String> METHODS =
            Set.of("HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY", "TRACE");

    private Asking() {}

    public static boolean isMethod(String method) {
        return METHODS.contains(method);
    }

    /** {@code data} is a query, a form or JSON. */
    public static boolean isLogin(String data) {
        if (!data.contains(GRANT) || data.length() >= LARGEST_BODY) {
            return false;
        }
        String text = data.strip();
        if (!text.startsWith("{")) {
            return hasField(text, GRANT);
        }
        try {
            Json.check(Body.of(text));
            return Json.at(Body.of(text), "/" + GRANT) != null;
        } catch (Failure notJson) {
            return false;
        }
    }

    /** A form is one line without a space before the field, so a log that mentions a login is not taken for one. */
    public static boolean hasField(String form, String name) {
        int start = ("&" + form).indexOf("&" + name + "=");
        return start >= 0
                && !form.startsWith("{")
                && !form.startsWith("[")
                && !form.contains("\n")
                && !form.substring(0, start).contains(" ");
    }
}
