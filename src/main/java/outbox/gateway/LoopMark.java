package outbox.gateway;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import outbox.config.SecretSource;
import outbox.intake.socket.ClientRequest;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Url;
import outbox.transport.Request;

/**
 * Shows that a request has come back to the process that sent it. The config is refused where that is plain to see, but
 * a url may be a secret, or have another name for this machine. Other requests are left as they are.
 */
final class LoopMark {
    private static final String HEADER = "Outbox-Via";
    private static final String THIS_PROCESS =
            Long.toHexString(ThreadLocalRandom.current().nextLong());

    private LoopMark() {}

    static Request addTo(Request request, Address gateway) {
        List<SecretSource> urls = request.endpoint().urls();
        if (!urls.isEmpty() && urls.stream().allMatch(url -> hasOtherPort(url, gateway))) {
            return request;
        }
        Content content = request.content();
        Headers headers = content.headers().with(List.of(Header.implied(HEADER, THIS_PROCESS)));
        return new Request(
                request.identity(),
                content.at(content.url(), headers),
                request.past(),
                request.terms(),
                request.replySinks());
    }

    static boolean isOn(ClientRequest request) {
        return request.values(HEADER).contains(THIS_PROCESS);
    }

    private static boolean hasOtherPort(SecretSource url, Address gateway) {
        return url instanceof SecretSource.Literal literal
                && Url.parse(literal.value()).port() != gateway.port();
    }
}
