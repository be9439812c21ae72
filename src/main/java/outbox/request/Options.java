package outbox.request;

import static java.util.Objects.requireNonNullElse;

import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Limits;

/** How one request is to be sent, beyond its headers. It is held as the text that the store keeps: a line for each. */
public record Options(String text) {
    public static final Options NONE = new Options("");

    public enum Name {
        /** What it needs from earlier operations, as {@code chain.Chain} writes that. */
        AFTER,
        /** With a chain: the body is an uploaded file, and no name in it is replaced. */
        VERBATIM,
        /** Its whole URL came from a reply, and names another origin than the reply's. */
        FOREIGN_URL,

        INSECURE,
        /** The PEM itself or, for a large bundle, its absolute path. */
        CA,
        /** The PEM of a client's certificate and key. */
        CERT,
        TLS_1_3,
        /** A user:password for a Digest challenge. */
        DIGEST,
        /** The same, for a Basic challenge too. */
        ANY_AUTH,
        /** The region, service, key id and secret, separated by colons. */
        AWS_SIGV4,
        /** For tus, and for a command. */
        FILE_NAME,
        /** It only aborts the upload that has this {@code Checkpoint} state. */
        STOP_UPLOAD,
        // Of a call of on_reply: the operation whose reply it carries.
        DELIVERED_ID,
        DELIVERED_KEY,
        DELIVERED_GROUP,
        DELIVERED_METHOD,
        DELIVERED_URL,
        DELIVERED_STATUS,
        /** Why a call of on_reply does not have the whole reply, and so is never made. */
        REPLY_LOST,
        /** The most redirects to follow. */
        FOLLOW,
        /** Statuses beside 301, 307 and 308 that keep the method. */
        KEEP_METHOD,
        AUTO_REFERER,
        /** Those that a redirect sets are sent on. */
        COOKIES,
        /** Empty for none, whatever the environment says. */
        PROXY,
        PROXY_USER,
        NO_PROXY,
        IP_VERSION,
        /** Entries of host:port:addresses, separated by spaces. */
        RESOLVE,
        /** Entries of host:port:host:port, separated by spaces. */
        CONNECT_TO,
        HTTP_1_0,
        TARGET,
        CHUNKED,
        /** A request without a body has no Content-Length either. */
        NO_LENGTH,
        // From here on they are numbers that change only how long it may take.
        TIMEOUT_MS,
        CONNECT_TIMEOUT_MS,
        BYTES_PER_SECOND
    }

    /** Refuses names that this release does not know, and numbers that are none. */
    public static Options of(Map<String, String> values) {
        Map<Name, String> named = new EnumMap<>(Name.class);
        values.forEach((name, value) -> named.put(Labels.parse(Name.values(), name), String.valueOf(value)));
        Options options = NONE;
        for (Map.Entry<Name, String> entry : named.entrySet()) {
            options = options.with(entry.getKey(), entry.getValue());
        }
        return options;
    }

    public Options with(Name name, String value) {
        if ((name == Name.FOLLOW || isPace(name)) && !value.matches("\\d{1,12}")) {
            throw Failure.data("the option " + Labels.of(name) + " must be a number");
        }
        Map<String, String> values = values();
        values.put(Labels.of(name), value);
        return join(values);
    }

    public Options with(Options newer) {
        Map<String, String> values = values();
        values.putAll(newer.values());
        return join(values);
    }

    public Options without(Name name) {
        Map<String, String> values = values();
        values.remove(Labels.of(name));
        return join(values);
    }

    public @Nullable String get(Name name) {
        return text.isEmpty() ? null : values().get(Labels.of(name));
    }

    public boolean has(Name name) {
        return get(name) != null;
    }

    public @Nullable String login() {
        return has(Name.DIGEST) ? get(Name.DIGEST) : get(Name.ANY_AUTH);
    }

    /** For another origin. */
    public Options withoutCredentials() {
        return without(Name.CERT).without(Name.DIGEST).without(Name.ANY_AUTH).without(Name.AWS_SIGV4);
    }

    /** Zero if it is not there. */
    public long number(Name name) {
        return Long.parseLong(requireNonNullElse(get(name), "0"));
    }

    /** Those that make one request unlike another. */
    public String identity() {
        return text.isEmpty()
                ? ""
                : without(Name.TIMEOUT_MS).without(Name.CONNECT_TIMEOUT_MS).without(Name.BYTES_PER_SECOND).text;
    }

    /** By name, in order. */
    public Map<String, String> values() {
        Map<String, String> values = new TreeMap<>();
        text.lines()
                .map(line -> line.split("=", 2))
                .forEach(parts -> values.put(parts[0], Url.decode(parts[parts.length - 1])));
        return values;
    }

    /** As {@link #values}, fit to be shown. */
    public Map<String, String> masked() {
        Map<String, String> values = values();
        values.replaceAll((name, value) -> value.contains("-----")
                        || Stream.of(Name.PROXY_USER, Name.DIGEST, Name.ANY_AUTH, Name.AWS_SIGV4, Name.STOP_UPLOAD)
                                .map(Labels::of)
                                .anyMatch(name::equals)
                ? Secrets.MASK
                : Secrets.maskUrlsIn(value));
        return values;
    }

    private static boolean isPace(Name name) {
        return name.compareTo(Name.TIMEOUT_MS) >= 0;
    }

    private static Options join(Map<String, String> values) {
        StringBuilder text = new StringBuilder();
        values.forEach((name, value) -> text.append(
                name + "=" + value.replace("%", "%25").replace("\n", "%0A").replace("\r", "%0D") + "\n"));
        if (text.length() > Limits.HEADER_BYTES) {
            throw new Failure(
                    Failure.Type.TOO_LARGE, "the options, with their certificates, are over the limit of 64 KiB");
        }
        return new Options(text.toString());
    }
}
