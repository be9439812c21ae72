package outbox.transport.upload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.model.Outcome;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Payload;

class AwsErrorsTest {
    private static Answer.Reply reply(int status, Map<String, String> headers, String body) {
        return new Answer.Reply(
                status,
                "",
                headers,
                "",
                new Payload(Body.of(body), Body.of(body).length(), true, true),
                0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server           | any | <?xml version="1.0"?> <Error><Code>ThrottlingException</Code><Message>slow</Message></Error>
            server           | any | <ErrorResponse xmlns="x"><Error><Code>ThrottlingException</Code><Message>slow</Message></Error></ErrorResponse>
            server           | any | <Response><Errors><Error><Code>ThrottlingException</Code><Message>slow</Message></Error></Errors></Response>
            server           | any | {"__type":"com.amazonaws.dynamodb.v20120810#ThrottlingException","message":"slow"}
            server           | any | {"Message":"slow","__type":"ThrottlingException"}
            x-amzn-requestid | 1   | {"code":"ThrottlingException","message":"slow"}
            x-amzn-errortype | ThrottlingException:http://internal.example.com/coral/ | {"message":"slow"}
            x-amzn-errortype | aws.example#ThrottlingException, Other                 | slow
            """)
    void throttlingIsRecognisedInEveryForm(String header, String value, String body) {
        Answer.Reply reply = reply(400, Map.of(header, value), body);
        assertThat(AwsErrors.type(reply)).isEqualTo(Outcome.Type.UNAVAILABLE);
        assertThat(AwsErrors.words(reply)).isEqualTo("ThrottlingException: slow");
    }

    @ParameterizedTest
    @CsvSource({
        "400, ProvisionedThroughputExceededException, UNAVAILABLE",
        "400, KMS.ThrottlingException, UNAVAILABLE",
        "400, ExpiredTokenException, UNAVAILABLE",
        "400, RequestTimeoutException, RETRY",
        "400, PriorRequestNotComplete, RETRY",
        "400, LimitExceededException, RETRY",
        "400, ValidationException,",
        "429, TooManyRequestsException,",
        "200, ThrottlingException,"
    })
    void theCodeDecidesWhereTheStatusMisleads(int status, String code, Outcome.Type type) {
        assertThat(AwsErrors.type(reply(status, Map.of(), "{\"__type\":\"" + code + "\"}")))
                .isEqualTo(type);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Signature expired",
                "{\"error\":\"RequestExpired\"}",
                "{\"code\":\"ThrottlingException\"}",
                "{\"item\":{\"__type\":\"ThrottlingException\"}}",
                "{\"__type\":\"ThrottleSettings:#Example.Models\"}",
                "{\"__type\":",
                "<html><Error><Code>SlowDown</Code></Error></html>",
                "<Response><Code>SlowDown</Code></Response>",
                "<Error><Code>17</Code><Message>Signature expired</Message></Error>"
            })
    void anErrorOfAnotherApiIsLeftAlone(String body) {
        Answer.Reply reply = reply(400, Map.of(), body);
        assertThat(AwsErrors.type(reply)).isNull();
        assertThat(AwsErrors.words(reply)).isEmpty();
        assertThat(AwsErrors.isWrongClock(reply)).isFalse();
    }

    @Test
    void aPageOfUnclosedTagsIsReadOnlyAsDeepAsAnErrorGoes() {
        Xml page = Xml.of(Body.of("<html>" + "<br>line".repeat(90)));
        assertThat(page.root()).isEqualTo("html");
        assertThat(page.fields()).containsOnlyKeys("br", "br/br", "br/br/br");
    }
}
