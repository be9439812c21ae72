package outbox.cli.curl;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.ProcessContext;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.wire.TlsContexts;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Numbers;
import outbox.util.Sizes;

/** The flags that say how a request is to be sent. What their files hold is stored with it. */
public final class OptionFlags {
    private static final int USUAL_REDIRECTS = 50;

    /** Stands in for curl's -1, which is no limit. */
    private static final int MOST_REDIRECTS = 1000;

    /** A larger one is a system's bundle, which will still be there, and which no operation should carry. */
    private static final int LARGEST_STORED_CA = 16 << 10;

    private final Arguments arguments;
    private final ProcessContext host;
    private Options options = Options.NONE;

    private OptionFlags(Arguments arguments, ProcessContext host) {
        this.arguments = arguments;
        this.host = host;
    }

    static Options read(Arguments arguments, ProcessContext host) {
        OptionFlags flags = new OptionFlags(arguments, host);
        flags.tls();
        flags.route();
        flags.protocol();
        return flags.options;
    }

    /** Only the certificates, for {@code amend}. */
    public static Options certificates(Arguments arguments, ProcessContext host) {
        OptionFlags flags = new OptionFlags(arguments, host);
        flags.tls();
        return flags.options;
    }

    private void tls() {
        copy(CurlOptions.INSECURE, Options.Name.INSECURE);
        if (prevails(CurlOptions.TLS_1_3, "--tlsv1", "--tlsv1.0", "--tlsv1.1", "--tlsv1.2")) {
            set(Options.Name.TLS_1_3, "");
        }
        if (arguments.has(CurlOptions.CERT_TYPE)
                && !arguments.all(CurlOptions.CERT_TYPE).stream()
                        .allMatch(type -> type.value().equalsIgnoreCase("PEM"))) {
            throw Failure.usage("--cert-type and --key-type take only PEM; `openssl pkcs12` converts others");
        }
        String ca = arguments.text(CurlOptions.CA);
        if (ca != null) {
            String pem = pem(ca, "CERTIFICATE");
            Path file = host.directory().resolve(ca);
            set(Options.Name.CA, pem.length() > LARGEST_STORED_CA && Files.isRegularFile(file) ? file.toString() : pem);
        }
        String cert = arguments.text(CurlOptions.CERT);
        if (cert != null) {
            if (cert.contains(":") && !Files.exists(host.directory().resolve(cert))) {
                throw Failure.usage("--cert takes no passphrase; `openssl pkey` removes it from the key");
            }
            set(
                    Options.Name.CERT,
                    pem(cert, "CERTIFICATE")
                            + pem(arguments.text(CurlOptions.CERT_KEY, cert), "(RSA |EC )?PRIVATE KEY"));
        }
        if (ca != null || cert != null) {
            TlsContexts.check(options);
        }
    }

    private void route() {
        String proxy = arguments.text(CurlOptions.PROXY);
        if (proxy != null) {
            String url = proxy.isEmpty() || proxy.contains("://") ? proxy : "http://" + proxy;
            if (url.regionMatches(true, 0, "socks", 0, 5)) {
                throw Failure.usage("-x takes an HTTP proxy; SOCKS is not supported");
            }
            Url.originOf(url);
            set(Options.Name.PROXY, url);
        }
        copy(CurlOptions.PROXY_USER, Options.Name.PROXY_USER);
        copy(CurlOptions.NO_PROXY, Options.Name.NO_PROXY);
        if (arguments.has(CurlOptions.IPV4, CurlOptions.IPV6)) {
            set(Options.Name.IP_VERSION, prevails(CurlOptions.IPV4, "--ipv6") ? "4" : "6");
        }
        list(CurlOptions.RESOLVE, Options.Name.RESOLVE, "[^\\s:]+:\\d+:\\S+", "HOST:PORT:ADDRESS");
        list(CurlOptions.CONNECT_TO, Options.Name.CONNECT_TO, "[^\\s:]*:\\d*:\\S*:\\d{0,5}", "HOST:PORT:HOST:PORT");
        number(
                Options.Name.CONNECT_TIMEOUT_MS,
                arguments
                        .value(CurlOptions.CONNECT_TIMEOUT, Durations::parse, Duration.ZERO)
                        .toMillis());
        number(Options.Name.BYTES_PER_SECOND, arguments.value(CurlOptions.LIMIT_RATE, OptionFlags::size, 0L));
    }

    private void protocol() {
        if (prevails(CurlOptions.HTTP_1_0, "--http1.1", "--http2")) {
            set(Options.Name.HTTP_1_0, "");
        }
        copy(CurlOptions.TARGET, Options.Name.TARGET);
        if (!arguments.text(CurlOptions.TARGET, "*").matches("[!-~]+")) {
            throw Failure.usage("--request-target takes printable ASCII without spaces");
        }
        if (arguments.has(CurlOptions.LOCATION)) {
            int most = arguments.value(CurlOptions.MAX_REDIRECTS, OptionFlags::redirects, USUAL_REDIRECTS);
            set(Options.Name.FOLLOW, String.valueOf(most));
            if (arguments.text(CurlOptions.REFERER, "").endsWith(";auto")) {
                set(Options.Name.AUTO_REFERER, "");
            }
            if (arguments.has(CurlOptions.COOKIE_JAR)
                    || arguments.all(CurlOptions.COOKIE).stream()
                            .anyMatch(cookie -> !cookie.value().contains("="))) {
                set(Options.Name.COOKIES, "");
            }
            if (arguments.has(CurlOptions.POST_302, CurlOptions.POST_303)) {
                set(
                        Options.Name.KEEP_METHOD,
                        ((arguments.has(CurlOptions.POST_302) ? "302 " : "")
                                        + (arguments.has(CurlOptions.POST_303) ? "303" : ""))
                                .strip());
            }
        }
    }

    /** Only the blocks with this label, so that nothing else of the file is stored. */
    private String pem(String file, String label) {
        String blocks = Pattern.compile("(?m)^-----BEGIN " + label + "-----[^-]+-----END " + label + "-----")
                .matcher(CurlData.text(file, host))
                .results()
                .map(block -> block.group() + "\n")
                .collect(Collectors.joining());
        if (blocks.isEmpty()) {
            throw Failure.data(file + " holds no PEM "
                    + (label.endsWith("KEY") ? "private key without a passphrase" : "certificate"));
        }
        return blocks;
    }

    private static int redirects(String text) {
        return switch (text) {
            case "-1" -> MOST_REDIRECTS;
            case "0" -> 0;
            default -> Numbers.positive(text);
        };
    }

    /** Zero stands for no limit, as in curl. */
    static long size(String text) {
        if (text.matches("(?i)0+[bkmg]?")) {
            return 0;
        }
        return Sizes.parse(text.matches("(?i).*[kmg]") ? text.toUpperCase(Locale.ROOT) + "iB" : text);
    }

    /** Whether {@code flag} was given, and none of its rivals after it. */
    private boolean prevails(Flag flag, String... rivals) {
        boolean prevails = false;
        for (Arguments.Given use : arguments.given()) {
            if (use.flag().equals(flag)) {
                prevails = true;
            } else if (List.of(rivals).contains(use.flag().name())) {
                prevails = false;
            }
        }
        return prevails;
    }

    private void copy(Flag flag, Options.Name name) {
        if (arguments.has(flag)) {
            set(name, requireNonNull(arguments.text(flag)));
        }
    }

    private void list(Flag flag, Options.Name name, String pattern, String form) {
        List<String> entries = arguments.all(flag).stream()
                .map(entry -> entry.value().replace("+", ""))
                .toList();
        if (!entries.stream().allMatch(entry -> entry.matches(pattern))) {
            throw Failure.usage(flag.name() + " takes " + form);
        }
        if (!entries.isEmpty()) {
            set(name, String.join(" ", entries));
        }
    }

    private void number(Options.Name name, long number) {
        if (number > 0) {
            set(name, String.valueOf(number));
        }
    }

    private void set(Options.Name name, String value) {
        options = options.with(name, value);
    }
}
