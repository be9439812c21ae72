package outbox.intake.socket;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.NameValuePair;
import outbox.chain.Chain;
import outbox.chain.Link;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.util.Durations;
import outbox.util.Failure;

/** Reads the head of a request on the socket. */
final class SocketRequest {
    private static final String GROUP = "Outbox-Group";
    private static final String TTL = "Outbox-TTL";

    private static final String REPLACE = "Outbox-Replace";

    private static final String AFTER = "Outbox-After";

    /** These describe the hop to us, or the answer that the client wants from us. */
    private static final String LOCAL =
            "host,connection,keep-alive,content-length,transfer-encoding,te,trailer,upgrade,expect,"
                    + "accept-encoding,proxy-authorization,proxy-connection,outbox-group,outbox-ttl,outbox-replace,outbox-after,";

    private SocketRequest() {}

    static EnqueueOptions options(ClassicHttpRequest request, StoreConfig config, boolean shared) {
        String target = target(request);
        int end = endOfKind(target);
        String kind = kind(request);
        if (!config.kinds().containsKey(kind) && !config.outdated()) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "the path must begin with a kind from " + Folder.CONFIG + ", and \"" + kind + "\" is not one");
        }
        // The kind's credentials are for what is under its url.
        if (shared && Url.hasDots(Url.withoutQuery(target.substring(end)))) {
            throw Failure.data("on a shared socket, a path may not hold \".\" or \"..\"");
        }
        if (request.containsHeader("Outbox-Bind")) {
            throw Failure.data("the socket takes no Outbox-Bind; use `outbox enqueue --bind`");
        }
        String hop =
                LOCAL + value(request, "Connection").toLowerCase(Locale.ROOT).replace(" ", "");
        List<String> local = List.of(hop.split(",", -1));
        List<Header> headers = new ArrayList<>();
        for (NameValuePair given : request.getHeaders()) {
            if (!local.contains(given.getName().toLowerCase(Locale.ROOT))) {
                Header header = Header.of(given.getName(), given.getValue());
                headers.add(isCurlDefault(header) ? Header.implied(header.name(), header.value()) : header);
            }
        }
        return EnqueueOptions.of(
                        config,
                        kind,
                        value(request, GROUP),
                        new Content(
                                request.getMethod(),
                                target.substring(end),
                                Headers.of(headers),
                                parsed(request, AFTER, any -> chain(request).into(Options.NONE))
                                        .orElse(Options.NONE),
                                null),
                        null)
                .withTtl(parsed(request, TTL, Durations::parsePositive).orElse(null))
                .replacing(parsed(request, REPLACE, SocketRequest::isTrue).orElse(false));
    }

    static String kind(ClassicHttpRequest request) {
        String target = target(request);
        int end = endOfKind(target);
        return Url.decode(target.substring(Math.min(1, end), end));
    }

    private static String target(ClassicHttpRequest request) {
        return requireNonNullElse(request.getPath(), "/");
    }

    private static int endOfKind(String target) {
        int end = Math.min(1, target.length());
        while (end < target.length() && target.charAt(end) != '/' && target.charAt(end) != '?') {
            end++;
        }
        return end;
    }

    /** The client may never have chosen these, so the kind's config outranks them. */
    private static boolean isCurlDefault(Header header) {
        return header.is("User-Agent")
                || header.is("Accept")
                || (header.is(Header.CONTENT_TYPE)
                        && (header.value().equals(Header.FORM) || header.value().equals(Header.JSON)));
    }

    static String value(ClassicHttpRequest request, String name) {
        NameValuePair header = request.getFirstHeader(name);
        return header == null ? "" : header.getValue();
    }

    private static Chain chain(ClassicHttpRequest request) {
        return new Chain(Stream.of(request.getHeaders(AFTER))
                .flatMap(header -> Stream.of(header.getValue().split(",", -1)))
                .<Link>map(id -> Link.Open.after(id.strip()))
                .toList());
    }

    private static boolean isTrue(String text) {
        if (!text.matches("(?i)true|false|1|0")) {
            throw Failure.data("write true or false");
        }
        return text.matches("(?i)true|1");
    }

    private static <T> Optional<T> parsed(ClassicHttpRequest request, String name, Function<String, T> parser) {
        try {
            return request.containsHeader(name) ? Optional.of(parser.apply(value(request, name))) : Optional.empty();
        } catch (Failure e) {
            throw e.at(name);
        }
    }
}
