package outbox.gateway;

import java.io.IOException;
import java.util.List;
import org.apache.hc.core5.http.HttpException;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.socket.ClientRequest;
import outbox.intake.socket.SocketRequest;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Url;

/**
 * A request that a gateway has let in, before its body is read.
 *
 * @param content what is to be sent under the kind's url
 * @param origin the gateway's, as the program names it
 */
record Visit(ClientRequest request, String kind, StoreConfig config, Content content, String origin) {
    private static final String ACCEPT_ENCODING = "Accept-Encoding";

    static Visit of(ClientRequest request, String kind, StoreConfig config, Address address) {
        Content content = SocketRequest.content(request, pathOf(request.target()), /* shared= */ true);
        if (request.has(ACCEPT_ENCODING)) {
            // Unlike a client of the socket, this one reads the server's reply.
            Header accepted = Header.of(ACCEPT_ENCODING, String.join(", ", request.values(ACCEPT_ENCODING)));
            content = content.at(content.url(), content.headers().with(List.of(accepted)));
        }
        String host = request.has("Host") ? request.value("Host") : address.toString();
        return new Visit(request, kind, config, content, "http://" + host);
    }

    /** HTTP has no empty path, so "/" is how a program asks for the kind's url itself. */
    private static String pathOf(String target) {
        return Url.withoutQuery(target).equals("/") ? target.substring(1) : target;
    }

    KindConfig settings() {
        return config.of(kind);
    }

    /** Refuses what could never be sent. */
    EnqueueOptions options(Content sent) {
        return SocketRequest.options(request, config, kind, sent);
    }

    void answer(Reply reply) throws IOException, HttpException {
        request.answer(Relay.responseTo(this, reply));
    }
}
