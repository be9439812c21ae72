package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import outbox.body.Body;
import outbox.lab.fuzz.FuzzTarget;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Payload;

/** The fuzz target for AWS's errors, and for the XML that S3 and WebDAV answer with. */
public final class AwsFuzz {
    private AwsFuzz() {}

    public static List<FuzzTarget> targets() {
        List<Body> examples = FuzzTarget.texts(
                "<?xml version=\"1.0\"?><Error><Code>SlowDown</Code><Message>a &amp; <![CDATA[b]]></Message></Error>",
                "<Response xmlns:a=\"b\"><Errors><Error><a:Code>Throttling</a:Code></Error></Errors></Response>",
                "{\"__type\":\"com.example#Throttling:http://a\",\"code\":\"AnException\",\"message\":\"m\"}");
        return List.of(FuzzTarget.ofBytes("aws", AwsFuzz::read, examples));
    }

    /** Nothing is thrown, a code is one word, and text that is escaped reads back as it was. */
    private static void read(byte[] input) {
        String text = new String(input, UTF_8);
        Payload payload = new Payload(Body.of(input), input.length, true, true);
        for (String header : List.of("x-amzn-requestid", "x-amzn-errortype", "other")) {
            AwsError error = AwsError.of(new Answer.Reply(400, "", Map.of(header, text), "", payload, 0));
            assertThat(error.code()).matches("[\\w.]*");
        }
        assertThat(Xml.of(Body.of(input)).root()).doesNotContain("<");
        String printable = text.replaceAll("[^ -~]", "");
        assertThat(Xml.of(Body.of("<a><b>" + Xml.escape(printable) + "</b></a>"))
                        .field("b"))
                .isEqualTo(printable.strip());
    }
}
