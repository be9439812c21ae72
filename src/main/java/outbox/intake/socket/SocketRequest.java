package outbox.intake.socket;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import outbox.chain.Chain;
import outbox.chain.Link;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Failure;

/** Reads the head of a local client's request as that of an operation. */
public final class SocketRequest {
    private static final String GROUP = "Outbox-Group";
    private static final String TTL = "Outbox-TTL";

    private static final String REPLACE = "Outbox-Replace";

    private static final String AFTER = "Outbox-After";

    /** These describe the hop to us, or the answer that the client wants from us. */
    private static final String LOCAL =
            "host,connection,keep-alive,content-length,transfer-encoding,te,trailer,upgrade,expect,"
                    + "accept-encoding,proxy-authorization,proxy-connection,outbox-group,outbox-ttl,outbox-replace,outbox-after,";

    private SocketRequest() {}

    /**
     * Without a body.
     *
     * @param path under the kind's url, with the query
     * @param shared the client may not be the store's owner
     */
    public static Content content(ClientRequest request, String path, boolean shared) {
        // The kind's credentials are for what is under its url.
        if (shared && Url.hasDots(Url.withoutQuery(path))) {
            throw Failure.data("on a shared socket or a gateway, a path may not hold \".\" or \"..\"");
        }
        if (request.has("Outbox-Bind")) {
            throw Failure.data("Outbox-Bind is not taken over HTTP; use `outbox enqueue --bind`");
        }
        String hop = LOCAL + String.join(",", request.values("Connection")).toLowerCase(Locale.ROOT);
        List<String> local = Stream.of(hop.split(",", -1)).map(String::strip).toList();
        List<Header> headers = new ArrayList<>();
        for (Header header : request.headers()) {
            if (!local.contains(header.name().toLowerCase(Locale.ROOT))) {
                headers.add(isCurlDefault(header) ? Header.implied(header.name(), header.value()) : header);
            }
        }
        Options options =
                parsed(request, AFTER, any -> chain(request).into(Options.NONE)).orElse(Options.NONE);
        return new Content(request.method(), path, Headers.of(headers), options, null);
    }

    public static EnqueueOptions options(ClientRequest request, StoreConfig config, String kind, Content content) {
        return EnqueueOptions.of(config, kind, request.value(GROUP), content, null)
                .withTtl(parsed(request, TTL, Durations::parsePositive).orElse(null))
                .replacing(parsed(request, REPLACE, SocketRequest::isTrue).orElse(false));
    }

    /** The client may never have chosen these, so the kind's config outranks them. */
    private static boolean isCurlDefault(Header header) {
        return header.is("User-Agent")
                || header.is("Accept")
                || (header.is(Header.CONTENT_TYPE)
                        && (header.value().equals(Header.FORM) || header.value().equals(Header.JSON)));
    }

    private static Chain chain(ClientRequest request) {
        return new Chain(request.values(AFTER).stream()
                .flatMap(ids -> Stream.of(ids.split(",", -1)))
                .<Link>map(id -> Link.Open.after(id.strip()))
                .toList());
    }

    private static boolean isTrue(String text) {
        if (!text.matches("(?i)true|false|1|0")) {
            throw Failure.data("write true or false");
        }
        return text.matches("(?i)true|1");
    }

    private static <T> Optional<T> parsed(ClientRequest request, String name, Function<String, T> parser) {
        try {
            return request.has(name) ? Optional.of(parser.apply(request.value(name))) : Optional.empty();
        } catch (Failure e) {
            throw e.at(name);
        }
    }
}
