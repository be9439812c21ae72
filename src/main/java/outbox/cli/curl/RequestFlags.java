package outbox.cli.curl;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.model.Lane;
import outbox.request.Url;
import outbox.util.Failure;

/** The flags that describe a request, and what can be told from them without reading any input. */
public final class RequestFlags {
    public static final Flag KIND =
            Flag.valued("--kind", "KIND", "Selects settings from outbox.toml. Else the URL's host and port.");
    static final Flag GROUP =
            Flag.valued("--group", "GROUP", "Order holds within a kind and group; other groups go in parallel.");
    static final Flag TTL = Flag.valued("--ttl", "DURATION", "Park it as expired rather than send it later than this.");
    static final Flag REPLACE = Flag.plain("--replace", "Drop the lane's pending operations with this method and URL.");
    public static final Flag FORCE = Flag.plain("--force", "Store it even if the same was discarded under its key.");
    public static final Flag MOVE = Flag.plain("--move", "With -T: take the file from its place once it is stored.");
    static final Flag KEY =
            Flag.valued("--key", "KEY", "The idempotency key. A repeat prints the first id, and adds nothing.");
    static final Flag KEY_FIELD =
            Flag.valued("--key-field", "POINTER", "With --json: take the key from this field or JSON Pointer.");
    static final Flag GROUP_FIELD =
            Flag.valued("--group-field", "POINTER", "With --json: take the group from this field or JSON Pointer.");
    public static final Flag LINES =
            Flag.plain("--lines", "One operation per line of the data, or of stdin, stored as lines arrive.");

    private static final Flag[] DATA = {
        CurlOptions.DATA, CurlOptions.DATA_BINARY, CurlOptions.DATA_RAW, CurlOptions.JSON, CurlOptions.URL_ENCODED
    };

    private RequestFlags() {}

    /** Ours, then {@code own}, and then curl's. */
    public static List<Flag> with(CurlOptions.Scope scope, Flag... own) {
        List<Flag> flags =
                new ArrayList<>(List.of(KIND, GROUP, TTL, REPLACE, FORCE, MOVE, ChainFlags.AFTER, ChainFlags.BIND));
        flags.addAll(scope == CurlOptions.Scope.CURL ? List.of() : List.of(KEY, KEY_FIELD, GROUP_FIELD));
        flags.addAll(List.of(own));
        flags.addAll(CurlOptions.upTo(scope));
        return flags;
    }

    public static String method(Arguments arguments, boolean uploads) {
        if (arguments.has(CurlOptions.METHOD)) {
            return requireNonNull(arguments.text(CurlOptions.METHOD));
        }
        if (uploads) {
            return "PUT";
        }
        boolean posts = arguments.has(DATA) || arguments.has(LINES, CurlOptions.FORM, CurlOptions.FORM_STRING);
        if (posts && !arguments.has(CurlOptions.GET)) {
            return "POST";
        }
        return arguments.has(CurlOptions.HEAD) ? "HEAD" : "GET";
    }

    /** As typed. A kind's own URL is an empty one. */
    public static List<String> urls(Arguments arguments) {
        List<String> urls = new ArrayList<>();
        for (Arguments.Given url : arguments.all(CurlOptions.URL)) {
            urls.add(url.value());
        }
        return urls.isEmpty() ? List.of("") : urls;
    }

    /** The lane that the flags and a URL name. */
    public static Lane laneOf(Arguments arguments, String url) {
        return new Lane(
                arguments.has(KIND) ? requireNonNull(arguments.text(KIND)) : hostKind(url, arguments),
                arguments.text(GROUP, ""));
    }

    private static String hostKind(String url, Arguments arguments) {
        return Url.isRelative(url)
                ? ""
                : Url.parse(Transfer.withScheme(url, arguments)).authority();
    }

    /** Whether it waits for other operations, and so can only be stored. */
    public static boolean follows(Arguments arguments) {
        return arguments.has(ChainFlags.AFTER, ChainFlags.BIND);
    }

    public static boolean hasData(Arguments arguments) {
        return arguments.has(DATA);
    }

    /** {@code --lines --json} alone reads stdin. */
    public static boolean mayOmitValue(Flag flag, Arguments arguments) {
        return flag.equals(CurlOptions.JSON) && arguments.has(LINES);
    }

    public static List<CurlData.Piece> pieces(Arguments arguments, boolean asCurl) {
        List<CurlData.Piece> pieces = new ArrayList<>();
        for (Arguments.Given given : arguments.all(DATA)) {
            CurlData.Style style = styleOf(given.flag(), asCurl);
            pieces.add(new CurlData.Piece(style, given.value().equals(Flag.OMITTED) ? "@-" : given.value()));
        }
        return pieces;
    }

    private static CurlData.Style styleOf(Flag flag, boolean asCurl) {
        if (flag.equals(CurlOptions.DATA_RAW)) {
            return CurlData.Style.RAW;
        }
        if (flag.equals(CurlOptions.JSON)) {
            return CurlData.Style.JSON;
        }
        if (flag.equals(CurlOptions.URL_ENCODED)) {
            return CurlData.Style.URL_ENCODED;
        }
        return flag.equals(CurlOptions.DATA) && asCurl ? CurlData.Style.STRIPPED : CurlData.Style.PLAIN;
    }

    static void checkCombinations(Arguments arguments, boolean asCurl) {
        for (Flag other : List.of(CurlOptions.UPLOAD, CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            arguments.exclude(other, DATA);
            arguments.exclude(other, CurlOptions.GET, CurlOptions.HEAD, LINES);
        }
        arguments.exclude(CurlOptions.UPLOAD, CurlOptions.FORM, CurlOptions.FORM_STRING);
        arguments.exclude(LINES, CurlOptions.GET, CurlOptions.HEAD, CurlOptions.URL_ENCODED);
        if (!arguments.has(CurlOptions.GET)) {
            arguments.exclude(CurlOptions.HEAD, DATA);
        } else if (!asCurl) {
            arguments.exclude(CurlOptions.GET, CurlOptions.JSON);
        }
        if (asCurl) {
            arguments.exclude(CurlOptions.FAIL, CurlOptions.FAIL_WITH_BODY);
        }
        arguments.require(MOVE, CurlOptions.UPLOAD);
        arguments.exclude(GROUP, GROUP_FIELD);
        arguments.require(KEY_FIELD, CurlOptions.JSON);
        arguments.require(GROUP_FIELD, CurlOptions.JSON);
        if (arguments.has(LINES) && arguments.all(DATA).size() > 1) {
            throw Failure.usage("--lines reads one file; join several with cat");
        }
    }
}
