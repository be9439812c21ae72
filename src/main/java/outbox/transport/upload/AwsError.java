package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.body.Json;
import outbox.transport.wire.Answer;
import outbox.util.Failure;

/**
 * An error in one of the forms that AWS's services use. {@link AwsErrors} says what it means.
 *
 * @param code such as {@code SlowDown}; empty if the reply is no such error
 */
record AwsError(String code, String message) {
    static final AwsError NONE = new AwsError("", "");

    /** AWS's errors are short, so a long reply is never parsed to its end. */
    private static final int MOST_BYTES = 16 << 10;

    /** A code may have a namespace before it and a URL after it: {@code com.example#Throttling:http://...}. */
    private static final Pattern CODE = Pattern.compile("(?:[\\w.]+#)?([A-Z][\\w.]*)(?::http.*|:)?");

    private static final Pattern XML_ROOT =
            Pattern.compile("\uFEFF?\\s*(?:<\\?xml[^>]*>\\s*)?<(Error|ErrorResponse|Response)[\\s>/]");

    /**
     * By the root element, the path to the code and the message. The forms are S3's, the query protocol's and EC2's.
     */
    private static final Map<String, String> XML_PATHS =
            Map.of("Error", "", "ErrorResponse", "Error/", "Response", "Errors/Error/");

    static AwsError of(Answer answer) {
        if (!(answer instanceof Answer.Reply reply)) {
            return NONE;
        }
        Body decoded = reply.decoded();
        Body start = decoded.slice(0, Math.min(decoded.length(), MOST_BYTES));
        String text = new String(start.bytes(), UTF_8);
        Matcher root = XML_ROOT.matcher(text);
        if (root.lookingAt()) {
            String path = XML_PATHS.getOrDefault(root.group(1), "");
            Xml xml = Xml.of(start);
            AwsError error = named(xml.field(path + "Code"), xml.field(path + "Message"));
            if (!error.equals(NONE)) {
                return error;
            }
        }
        String code = codeOfJson(reply, start, text);
        return code.isEmpty() ? NONE : named(code, messageOfJson(start, text));
    }

    private static String codeOfJson(Answer.Reply reply, Body body, String text) {
        // A reply that has passed through several services may have the header twice. The first counts.
        String header = reply.header("x-amzn-errortype").split(",", 2)[0].strip();
        if (!header.isEmpty()) {
            return header;
        }
        if (text.contains("\"__type\"")) {
            return member(body, "__type");
        }
        // Many APIs have a member named code, and some of them are behind AWS's gateway.
        if (!reply.header("x-amzn-requestid").isEmpty()) {
            String code = member(body, "code");
            return code.endsWith("Exception") ? code : "";
        }
        return "";
    }

    private static String messageOfJson(Body body, String text) {
        for (String name : List.of("message", "Message", "errorMessage")) {
            String message = member(body, name);
            if (!message.isEmpty()) {
                return message;
            }
        }
        return text.strip();
    }

    /** Empty unless the body is a JSON object with a string of that name. */
    private static String member(Body body, String name) {
        try {
            Json.Scalar found = Json.at(body, "/" + name);
            return found != null && found.token() == JsonToken.VALUE_STRING ? found.text() : "";
        } catch (Failure notJson) {
            return "";
        }
    }

    private static AwsError named(String code, String message) {
        Matcher matcher = CODE.matcher(code);
        return matcher.matches() ? new AwsError(matcher.group(1), message) : NONE;
    }
}
