package outbox.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import outbox.body.Body;
import outbox.lab.fuzz.FuzzTarget;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Payload;

/** The fuzz target for pages that come in the place of a server's reply. */
public final class PageFuzz {
    private PageFuzz() {}

    public static List<FuzzTarget> targets() {
        String page = "<?xml a?><!-- b --><!DOCTYPE html><head><title>c</title></head><script>d</script><p>Sign in";
        return List.of(FuzzTarget.ofBytes("pages", PageFuzz::read, FuzzTarget.texts(page, "{\"a\":\"<b>\"}")));
    }

    /** Nothing is thrown. A page has a tag and is never JSON, and its text is no longer than it is. */
    private static void read(byte[] input) {
        String text = new String(input, ISO_8859_1);
        Payload payload = new Payload(Body.of(input), input.length, true, true);
        for (String type : List.of("text/html", "")) {
            if (Page.isPage(new Answer.Reply(200, "OK", Map.of("content-type", type), "", payload, 0))) {
                assertThat(text).contains("<").doesNotStartWith("{").doesNotStartWith("[");
            }
        }
        assertThat(Page.text(text)).hasSizeLessThanOrEqualTo(text.length());
    }
}
