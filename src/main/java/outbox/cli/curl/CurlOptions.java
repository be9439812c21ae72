package outbox.cli.curl;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.util.Failure;

/**
 * What becomes of each of curl's options: it is honoured, accepted because it can change nothing, or refused. The
 * parsers, the help, the completions and docs/curl-options.md all come from here.
 */
public final class CurlOptions {
    /** Which commands take an option. Each takes those of the scopes before its own too. */
    public enum Scope {
        ENQUEUE,
        SEND,
        CURL
    }

    public enum Fate {
        HONOURED,
        ACCEPTED,
        REFUSED
    }

    /** {@code why} is the help of one that is honoured, and otherwise the reason. */
    public record Entry(Flag flag, Scope scope, Fate fate, String why) {}

    private static final List<Entry> TABLE = new ArrayList<>();

    static final Flag METHOD = add(
            Scope.ENQUEUE,
            Flag.choice(
                    "-X --request",
                    "METHOD",
                    "The method. Else GET, or POST with data, or PUT with -T.",
                    "GET POST PUT PATCH DELETE"));
    public static final Flag HEADER =
            request("-H --header", "HEADER", "A header, as 'Name: value', or @FILE with one a line.");
    public static final Flag DATA = request(
            "-d --data-ascii --data",
            "DATA",
            "The body: text, @FILE, or @- for stdin. In outbox curl a file loses its line ends.");
    public static final Flag DATA_BINARY = request("--data-binary", "DATA", "As -d, and always byte for byte.");
    public static final Flag DATA_RAW = request("--data-raw", "TEXT", "As -d, with no meaning given to @.");
    public static final Flag JSON = request(
            "--json", "DATA", "As --data-binary, sent as application/json. All but outbox curl check that it is JSON.");
    static final Flag URL_ENCODED =
            request("--data-urlencode", "DATA", "As -d, percent-encoded: text, name=text, @FILE or name@FILE.");
    static final Flag URL_QUERY = request("--url-query", "DATA", "As --data-urlencode, added to the query.");
    static final Flag GET = request("-G --get", "", "Put the data in the query, and use GET.");
    static final Flag HEAD = request("-I --head", "", "Use HEAD, and print the reply's headers.");
    static final Flag FORM = request(
            "-F --form",
            "FIELD",
            "A multipart field: name=text, name=@FILE or name=<FILE, with all that curl allows after it.");
    static final Flag FORM_STRING = request("--form-string", "FIELD", "As -F, with no meaning given to @, < or ;.");
    static final Flag FORM_ESCAPE = request("--form-escape", "", "Escape the names in a form with backslashes.");
    public static final Flag UPLOAD = request("-T --upload-file", "FILE", "PUT this file, or stdin for -.");
    static final Flag URL = request("--url", "URL", "The URL, as an option.");
    static final Flag USER = request("-u --user", "USER:PASSWORD", "Basic authentication.");
    static final Flag DIGEST = request("--digest", "", "With -u: Digest authentication.");
    static final Flag ANY_AUTH = request("--anyauth", "", "With -u: Digest or Basic, as the server asks.");
    static final Flag AWS = request(
            "--aws-sigv4", "aws:amz:REGION:SERVICE", "With -u KEY:SECRET: sign for AWS, afresh for each attempt.");
    static final Flag BEARER = request("--oauth2-bearer", "TOKEN", "A bearer token.");
    static final Flag NETRC = request("-n --netrc-optional --netrc", "", "Take the user and password from ~/.netrc.");
    static final Flag NETRC_FILE = request("--netrc-file", "FILE", "As -n, from this file.");
    static final Flag AGENT = request("-A --user-agent", "NAME", "The User-Agent.");
    static final Flag REFERER = request("-e --referer", "URL", "The Referer.");
    static final Flag COOKIE = request("-b --cookie", "DATA", "Cookies, as name=value, or the file that holds them.");
    static final Flag JUNK_COOKIES = request("-j --junk-session-cookies", "", "Leave out that file's session cookies.");
    static final Flag RANGE = request("-r --range", "RANGE", "Ask for these bytes.");
    static final Flag COMPRESSED = request("--compressed", "", "Ask for a compressed reply, and print it decoded.");
    static final Flag LOCATION =
            request("-L --location", "", "Follow redirects. 301, 307 and 308 keep the method, body and key.");
    static final Flag MAX_REDIRECTS = request("--max-redirs", "N", "With -L: follow at most this many (50).");
    static final Flag POST_302 = request("--post302", "", "With -L: 302 keeps the method too.");
    static final Flag POST_303 = request("--post303", "", "With -L: 303 keeps the method too.");
    static final Flag INSECURE = request(
            "-k --insecure", "", "Do not check the server's certificate. No credentials from the config go along.");
    public static final Flag CA = request("--cacert", "FILE", "Trust only these authorities.");
    public static final Flag CERT =
            request("-E --cert", "FILE", "A client certificate in PEM, with its key unless that is given apart.");
    static final Flag CERT_TYPE = request("--key-type --cert-type", "TYPE", "PEM, the only type.");
    static final Flag TLS_1_3 = request("--tlsv1.3", "", "Use nothing older than TLS 1.3.");
    static final Flag PROXY = request("-x --proxy", "URL", "Go through this HTTP proxy.");
    static final Flag PROXY_USER = request("-U --proxy-user", "USER:PASSWORD", "Basic authentication for the proxy.");
    static final Flag NO_PROXY = request("--noproxy", "HOSTS", "Use no proxy for these.");
    static final Flag IPV4 = request("-4 --ipv4", "", "Use only IPv4 addresses.");
    static final Flag IPV6 = request("-6 --ipv6", "", "Use only IPv6 addresses.");
    static final Flag RESOLVE =
            request("--resolve", "HOST:PORT:ADDRESS", "Connect to this address in place of that host.");
    static final Flag CONNECT_TO = request(
            "--connect-to",
            "HOST:PORT:HOST:PORT",
            "Connect to the second in place of the first. An empty part stands for any, or the same.");
    static final Flag CONNECT_TIMEOUT =
            request("--connect-timeout", "SECONDS", "The longest that connecting may take.");
    static final Flag LIMIT_RATE =
            request("--limit-rate", "SPEED", "Move at most this many bytes a second, such as 50k.");
    static final Flag HTTP_1_0 = request("-0 --http1.0", "", "Use HTTP/1.0.");
    static final Flag TARGET =
            request("--request-target", "TARGET", "Put this in the request line in place of the path.");
    public static final Flag CONFIG = request("-K --config", "FILE", "Read more of curl's options from this file.");
    public static final Flag MAX_TIME = request(
            "-m --max-time", "DURATION", "Leave it queued after this long; 0 for no limit. enqueue never waits.");
    public static final Flag FAIL = request(
            "-f --fail", "", "Do not print the reply to a request that was turned down. outbox curl then exits 22.");
    static final Flag FAIL_WITH_BODY =
            request("--fail-with-body", "", "outbox curl exits 22 as with -f, and prints the reply.");
    static final Flag SILENT = request("-s --silent", "", "outbox curl does not say what was queued or parked.");
    static final Flag SHOW_ERROR = request("-S --show-error", "", "With -s: still say what went wrong.");
    static final Flag NO_GLOB = request(
            "-g --globoff", "", "outbox curl gives no meaning to braces and brackets in a URL. The others never do.");
    static final Flag PATH_AS_IS =
            request("--path-as-is", "", "outbox curl leaves dots in the path. The others always do.");

    static final Flag OUTPUT = add(Scope.SEND, "-o --output", "FILE", "Write the reply here in place of stdout.");
    static final Flag INCLUDE =
            add(Scope.SEND, "-i --show-headers --include", "", "Print the reply's headers before its body.");
    static final Flag DUMP_HEADER =
            add(Scope.SEND, "-D --dump-header", "FILE", "Write the reply's headers here, or to stdout for -.");
    static final Flag WRITE_OUT =
            add(Scope.SEND, "-w --write-out", "FORMAT", "Print this afterwards, with variables such as %{http_code}.");
    static final Flag VERBOSE = add(
            Scope.SEND,
            "-v --verbose",
            "",
            "Show the headers of the request and the reply on stderr, with secrets masked.");
    static final Flag REMOTE_NAME = add(Scope.SEND, "-O --remote-name", "", "As -o, with the name that ends the URL.");
    static final Flag REMOTE_NAMES = add(Scope.SEND, "--remote-name-all", "", "-O for every URL.");
    static final Flag OUTPUT_DIR = add(Scope.SEND, "--output-dir", "DIR", "Where -o and -O write.");
    static final Flag CREATE_DIRS = add(Scope.SEND, "--create-dirs", "", "Create the directories that -o needs.");
    static final Flag COOKIE_JAR = add(
            Scope.SEND, "-c --cookie-jar", "FILE", "Write the cookies here afterwards, with those that the reply set.");

    static final Flag OUT_NULL = add(Scope.CURL, "--out-null", "", "As -o /dev/null.");
    static final Flag MAX_SIZE =
            add(Scope.CURL, "--max-filesize", "BYTES", "Exit 63 in place of writing a larger reply.");
    static final Flag NO_REMOTE_NAME =
            add(Scope.CURL, "--no-remote-name", "", "As -o -, for one URL after --remote-name-all.");

    public static final Flag CERT_KEY = add(Scope.CURL, "--key", "FILE", "The key of the client certificate.");
    static final Flag NEXT = add(Scope.CURL, "-: --next", "", "Start the options of another request.");
    public static final Flag FAIL_EARLY =
            add(Scope.CURL, "--fail-early", "", "Of several URLs, stop at the first that fails.");
    static final Flag DEFAULT_SCHEME = add(Scope.CURL, "--proto-default", "SCHEME", "For a URL without one (http).");
    static final Flag NO_CURLRC = add(Scope.CURL, "-q --disable", "", "As the first option: do not read .curlrc.");

    /** Also stands for each use of {@code --expand-OPTION}. */
    static final Flag VARIABLE = Flag.unlisted("--variable", "VALUE");

    /** Takes the place of an option that is not in the table, and that a newer curl may know. Its value is the name. */
    static final Flag UNKNOWN = Flag.unlisted("--unknown", "NAME");

    static {
        accept(
                "what is stored is always tried again",
                "retry= retry-delay= retry-max-time= retry-connrefused retry-all-errors");
        accept("it sets only attributes of the file for the reply", "-R/remote-time xattr");
        accept(
                "outbox shows no progress, and prints the reply once it is whole",
                "-#/progress-bar no-progress-meter -N/no-buffer styled-output remove-on-error trace-time trace-ids trace-config= suppress-connect-headers");
        accept("outbox ends a transfer that stalls by itself", "-y/speed-time= -Y/speed-limit=");
        accept(
                "it is what outbox does anyway",
                "basic proxy-basic post301 http1.1 -1/tlsv1 tlsv1.0 tlsv1.1 tlsv1.2 -2/sslv2 -3/sslv3 tcp-nodelay ca-native proxy-ca-native");
        accept(
                "the server gets the same request over HTTP/1.1, one after another",
                "http2 http0.9 no-alpn no-npn no-keepalive keepalive-time= keepalive-cnt= mptcp tls-earlydata ssl-sessions= proxy-http2 no-sessionid tcp-fastopen false-start expect100-timeout= happy-eyeballs-timeout-ms= -Z/parallel parallel-immediate parallel-max= parallel-max-host= ssl-allow-beast ssl-no-revoke ssl-revoke-best-effort egd-file= random-file=");
        accept(
                "it is for other protocols, or for an option that is refused",
                "-a/append -B/use-ascii -l/list-only -Q/quote= -P/ftp-port= -t/telnet-option= compressed-ssh create-file-mode= delegation= disable-eprt disable-epsv doh-cert-status doh-insecure"
                        + " ftp-account= ftp-alternative-to-user= ftp-create-dirs ftp-method= ftp-pasv ftp-pret ftp-skip-pasv-ip ftp-ssl ftp-ssl-ccc ftp-ssl-ccc-mode= ftp-ssl-control hostpubmd5= hostpubsha256= ipfs-gateway= knownhosts= krb= login-options="
                        + " mail-auth= mail-from= mail-rcpt= mail-rcpt-allowfails proxy-service-name= pubkey= sasl-authzid= sasl-ir service-name= socks5-basic socks5-gssapi socks5-gssapi-nec socks5-gssapi-service= ssl ssl-reqd tftp-blksize= tftp-no-options upload-flags=");
        refuse(
                "outbox signs in with Basic, Digest, a bearer token or AWS's signature; to deliver through curl itself, give the kind an exec",
                "negotiate ntlm ntlm-wb proxy-anyauth proxy-digest proxy-negotiate proxy-ntlm");
        refuse(
                "outbox cannot connect that way; to deliver through curl itself, give the kind an exec",
                "unix-socket= abstract-unix-socket= interface= local-port= dns-interface= dns-ipv4-addr= dns-ipv6-addr= dns-servers= doh-url= haproxy-protocol haproxy-clientip= ip-tos= vlan-priority= proxy-http3 http2-prior-knowledge http3 http3-only alt-svc= hsts="
                        + " socks4= socks4a= socks5= socks5-hostname= preproxy= proxy1.0= -p/proxytunnel proxy-header=");
        refuse(
                "outbox has no such setting for TLS; it takes --cacert, -k, and --cert without a passphrase",
                "capath= cert-status ciphers= crlfile= curves= ech= engine= pass= pinnedpubkey= sigalgs= ssl-auto-client-cert tls-max= tls13-ciphers= tlsauthtype= tlspassword= tlsuser="
                        + " proxy-cacert= proxy-capath= proxy-cert= proxy-cert-type= proxy-ciphers= proxy-crlfile= proxy-insecure proxy-key= proxy-key-type= proxy-pass= proxy-pinnedpubkey= proxy-ssl-allow-beast proxy-ssl-auto-client-cert proxy-tls13-ciphers= proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser= proxy-tlsv1");
        refuse(
                "it is for downloads, which are questions and go to curl itself",
                "-C/continue-at= -z/time-cond= etag-compare= etag-save= -J/remote-header-name no-clobber skip-existing metalink ignore-content-length raw tr-encoding");
        refuse("use -L", "follow");
        TABLE.add(new Entry(
                VARIABLE,
                Scope.ENQUEUE,
                Fate.REFUSED,
                "outbox expands no variables, here or in --expand-OPTION; let the shell do that"));
        refuse("credentials stay with their origin; use -L", "location-trusted");
        refuse("outbox keeps no such limit on URLs", "proto= proto-redir= disallow-username-in-url");
        refuse("set rate for the kind in outbox.toml", "rate=");
        refuse("convert the file first", "crlf");
        refuse(
                "use -v, redirect stderr in the shell, or see `outbox show`",
                "trace= trace-ascii= stderr= libcurl= dump-ca-embed -M/manual");
    }

    private CurlOptions() {}

    public static List<Entry> table() {
        return Collections.unmodifiableList(TABLE);
    }

    public static List<Flag> upTo(Scope scope) {
        List<Flag> flags = new ArrayList<>();
        for (Entry entry : TABLE) {
            if (entry.scope.compareTo(scope) <= 0) {
                flags.add(entry.flag);
            }
        }
        return flags;
    }

    public static boolean isKnown(String name) {
        return TABLE.stream().anyMatch(entry -> entry.flag.names().contains(name));
    }

    /** Throws for an option that is unknown or refused. */
    static void check(Arguments arguments) {
        if (arguments.has(UNKNOWN)) {
            throw Failure.usage(
                    "unknown option " + arguments.all(UNKNOWN).get(0).value());
        }
        for (Entry entry : TABLE) {
            if (entry.fate == Fate.REFUSED && arguments.has(entry.flag)) {
                throw Failure.usage(
                        "curl's " + String.join(", ", entry.flag.names()) + " is not supported, so nothing was stored: "
                                + entry.why + ". `outbox curl --no-keep` hands a call to curl itself.");
            }
        }
    }

    private static Flag request(String names, String label, String help) {
        return add(Scope.ENQUEUE, names, label, help);
    }

    private static Flag add(Scope scope, String names, String label, String help) {
        return add(scope, label.isEmpty() ? Flag.plain(names, help) : Flag.valued(names, label, help));
    }

    private static Flag add(Scope scope, Flag option) {
        Flag flag = option.whereLastWins();
        TABLE.add(new Entry(flag, scope, Fate.HONOURED, flag.help()));
        return flag;
    }

    private static void accept(String why, String options) {
        addAll(Fate.ACCEPTED, why, options);
    }

    private static void refuse(String why, String options) {
        addAll(Fate.REFUSED, why, options);
    }

    /** Each is a long name, after any short one and a slash, and before "=" if it takes a value. */
    private static void addAll(Fate fate, String why, String options) {
        for (String option : options.split(" ", -1)) {
            String names = (option.startsWith("-") ? option.replace("/", " --") : "--" + option).replace("=", "");
            TABLE.add(new Entry(Flag.unlisted(names, option.endsWith("=") ? "VALUE" : null), Scope.ENQUEUE, fate, why));
        }
    }
}
