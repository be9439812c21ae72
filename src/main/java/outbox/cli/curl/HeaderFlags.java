package outbox.cli.curl;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.body.Codings;
import outbox.body.Text;
import outbox.cli.args.Arguments;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.util.Failure;

/** The flags that become headers. */
public final class HeaderFlags {
    /** The transport adds these unless it finds them empty. */
    private static final List<String> SWITCHED_OFF = List.of("User-Agent", "Accept", "Expect", Header.KEY);

    private final Arguments arguments;
    private final CurlData data;
    private final CookieJar jar;

    /** Null until it is needed. It is read once, since the file may be a pipe. */
    private @Nullable String netrc;

    /**
     * From {@code -H}. "Name:" asks for no such header, and has an empty value, marked as implied. "Name;" is an empty
     * one.
     */
    public final List<Header> given = new ArrayList<>();

    /** With {@code asCurl}, what is no header is passed over. */
    public HeaderFlags(Arguments arguments, CurlData data, CookieJar jar, boolean asCurl) {
        this.arguments = arguments;
        this.data = data;
        this.jar = jar;
        for (Arguments.Given one : arguments.all(CurlOptions.HEADER)) {
            for (String line : lines(one.value(), asCurl)) {
                add(line, asCurl);
            }
        }
    }

    private List<String> lines(String value, boolean asCurl) {
        if (value.startsWith("@")) {
            return data.text(value.substring(1))
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
        }
        return List.of(asCurl ? Text.withoutLineEnds(value) : value);
    }

    private void add(String line, boolean asCurl) {
        int colon = line.indexOf(':');
        if (colon > 0 || (colon == 0 && !asCurl)) {
            Header header = Header.of(line.substring(0, colon), line.substring(colon + 1));
            if (asCurl && header.is("Host") && given.stream().anyMatch(earlier -> earlier.is("Host"))) {
                // curl sends only the first.
                return;
            }
            given.add(header.value().isEmpty() ? Header.implied(header.name(), "") : header);
        } else if (line.endsWith(";")) {
            given.add(Header.of(line.substring(0, line.length() - 1), ""));
        } else if (!asCurl) {
            throw Failure.data("a header has no colon; write it as 'Name: value'");
        }
    }

    /** Those given, over those that other flags and the body bring along. */
    Headers all(String url, List<Header> ofBody) {
        Url whole = whole(url);
        List<Header> headers = new ArrayList<>(ofBody);
        authorization(whole).ifPresent(headers::add);
        if (arguments.has(CurlOptions.AGENT)) {
            headers.add(Header.of("User-Agent", requireNonNull(arguments.text(CurlOptions.AGENT))));
        }
        addUnlessEmpty(
                headers, "Referer", arguments.text(CurlOptions.REFERER, "").replaceFirst(";auto$", ""));
        addUnlessEmpty(headers, "Cookie", jar.header(arguments, whole == null ? null : asNamed(whole)));
        addUnlessEmpty(headers, "Accept-Encoding", arguments.has(CurlOptions.COMPRESSED) ? Codings.ACCEPTED : "");
        String range = arguments.text(CurlOptions.RANGE);
        if (range != null) {
            arguments.exclude(
                    CurlOptions.RANGE,
                    CurlOptions.UPLOAD,
                    CurlOptions.DATA,
                    CurlOptions.DATA_BINARY,
                    CurlOptions.FORM,
                    CurlOptions.JSON);
            headers.add(Header.of("Range", "bytes=" + range + (range.contains("-") ? "" : "-")));
        }
        List<Header> kept = Headers.of(headers).with(given).list();
        kept.removeIf(header -> header.implied() && header.value().isEmpty() && !isSwitchedOff(header));
        return Headers.of(kept);
    }

    /** A login that waits for the server's challenge, or signs each request, cannot be a header. */
    Options withLogin(String url, Options options) {
        if (arguments.has(CurlOptions.AWS)) {
            return options.with(Options.Name.AWS_SIGV4, aws(whole(url)));
        }
        if (!arguments.has(CurlOptions.DIGEST, CurlOptions.ANY_AUTH)) {
            return options;
        }
        Options.Name name = arguments.has(CurlOptions.ANY_AUTH) ? Options.Name.ANY_AUTH : Options.Name.DIGEST;
        return anyLogin(whole(url)).map(user -> options.with(name, user)).orElse(options);
    }

    /** As in curl, a service or a region that is left out is the first or second part of the host's name. */
    private String aws(@Nullable Url url) {
        String[] parts = (arguments.text(CurlOptions.AWS) + ":::").split(":", -1);
        if (!parts[0].equalsIgnoreCase("aws") || !(parts[1].isEmpty() || parts[1].equalsIgnoreCase("amz"))) {
            throw Failure.usage("--aws-sigv4 takes only the providers aws:amz, so nothing was stored");
        }
        String[] labels = url == null ? new String[0] : url.host().split("[.]", -1);
        String regionOfHost = labels.length > 2 ? labels[1] : "";
        String serviceOfHost = labels.length > 1 ? labels[0] : "";
        String region = parts[2].isEmpty() ? regionOfHost : parts[2];
        String service = parts[3].isEmpty() ? serviceOfHost : parts[3];
        if (!region.matches("[\\w.-]+") || !service.matches("[\\w.-]+")) {
            throw Failure.usage("--aws-sigv4 needs a region and a service, as in aws:amz:eu-west-1:s3");
        }
        String user = anyLogin(url)
                .filter(pair -> pair.contains(":") && Header.isSendable(pair))
                .orElseThrow(() -> Failure.usage("--aws-sigv4 needs -u KEY:SECRET"));
        return region + ":" + service + ":" + user;
    }

    private Optional<Header> authorization(@Nullable Url url) {
        if (arguments.has(CurlOptions.BEARER)) {
            return Optional.of(Header.of(Header.AUTHORIZATION, "Bearer " + arguments.text(CurlOptions.BEARER)));
        }
        return arguments.has(CurlOptions.DIGEST, CurlOptions.ANY_AUTH, CurlOptions.AWS)
                ? Optional.empty()
                : login(url).map(user -> Header.basic(Header.AUTHORIZATION, user));
    }

    /** From the flags, or else from the URL. */
    private Optional<String> anyLogin(@Nullable Url url) {
        return login(url).or(() -> Optional.ofNullable(url).map(Url::userInfo).map(Url::decode));
    }

    private Optional<String> login(@Nullable Url url) {
        String user = arguments.text(CurlOptions.USER);
        if (user == null && arguments.has(CurlOptions.NETRC, CurlOptions.NETRC_FILE)) {
            if (url == null) {
                throw Failure.usage("-n needs a whole URL");
            }
            String file = arguments.text(
                    CurlOptions.NETRC_FILE, data.host.environment().getOrDefault("HOME", "") + "/.netrc");
            String named = Url.decode(requireNonNullElse(url.userInfo(), ""));
            boolean looks =
                    !named.contains(":") && (arguments.has(CurlOptions.NETRC_FILE) || Files.exists(Path.of(file)));
            user = looks ? Netrc.find(netrc(file), url.hostName(), named).orElse(null) : null;
        }
        if (user != null && !user.contains(":")) {
            throw Failure.usage("-u takes USER:PASSWORD; outbox never prompts");
        }
        return Optional.ofNullable(user);
    }

    private String netrc(String file) {
        if (netrc == null) {
            netrc = data.text(file);
        }
        return netrc;
    }

    /** Cookies go by the Host header, where there is one. */
    private Url asNamed(Url url) {
        Header host = Headers.of(given).find("Host");
        return host == null
                ? url
                : new Url(
                        url.scheme(),
                        null,
                        host.value().split(":", 2)[0].toLowerCase(Locale.ROOT),
                        url.port(),
                        url.target());
    }

    private static @Nullable Url whole(String url) {
        return Url.isRelative(url) ? null : Url.parse(url);
    }

    private static boolean isSwitchedOff(Header header) {
        return SWITCHED_OFF.stream().anyMatch(header::is);
    }

    private static void addUnlessEmpty(List<Header> headers, String name, String value) {
        if (!value.isEmpty()) {
            headers.add(Header.of(name, value));
        }
    }
}
