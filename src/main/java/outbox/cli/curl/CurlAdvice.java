package outbox.cli.curl;

import org.jspecify.annotations.Nullable;

/** What to do in place of the flags of curl's that outbox lacks. */
public final class CurlAdvice {
    private CurlAdvice() {}

    /** Null for a flag that we have nothing to say about. */
    public static @Nullable String forFlag(String flag) {
        return switch (flag) {
            case "-k", "--insecure" ->
                "certificates are always verified; to trust a private one, " + set("tls = { ca = \"ca.pem\" }");
            case "--cacert", "--capath" -> set("tls = { ca = \"ca.pem\" }");
            case "-E", "--cert", "--cert-type", "--key-type", "--pass" ->
                set("tls = { cert = \"device.pem\", key = \"device.key\" }");
            case "--oauth2-bearer" -> set("bearer") + ", or use -H 'Authorization: Bearer ...'";
            case "-n", "--netrc", "--netrc-file", "--netrc-optional", "--basic" -> set("basic") + ", or use -u";
            case "--connect-timeout", "-y", "--speed-time", "-Y", "--speed-limit" ->
                set("timeout") + ", or give `outbox run` a --timeout";
            case "--rate", "--limit-rate" -> set("rate") + " to limit requests";
            case "--compressed" -> "replies are kept as they come; to compress bodies, " + set("gzip = true");
            case "-x", "--proxy", "-U", "--proxy-user", "--noproxy", "-p", "--proxytunnel" ->
                "give `outbox run` the variables https_proxy, http_proxy and no_proxy";
            case "-K", "--config" -> "settings live in outbox.toml in the store";
            case "-b", "--cookie" -> "use -H 'Cookie: ...'";
            case "-e", "--referer" -> "use -H 'Referer: ...'";
            case "-r", "--range" -> "use -H 'Range: ...'";
            case "-I", "--head" -> "use -X HEAD";
            case "-o", "--output", "-O", "--remote-name" ->
                "the reply comes later; `outbox send -o FILE` waits for it, and `outbox show ID --reply` prints it";
            case "-i",
                    "--include",
                    "-D",
                    "--dump-header",
                    "-w",
                    "--write-out",
                    "-v",
                    "--verbose",
                    "--trace",
                    "--trace-ascii" -> "`outbox show ID` has the status, the attempts and the reply";
            case "--resolve", "--connect-to" -> "put the address in the URL, and the name in -H 'Host: ...'";
            case "--digest",
                    "--ntlm",
                    "--negotiate",
                    "--anyauth",
                    "--aws-sigv4",
                    "--unix-socket",
                    "--http2",
                    "--http3",
                    "--interface" -> "to deliver through curl itself, " + set("exec");
            default -> null;
        };
    }

    private static String set(String key) {
        return "set " + key + " for the kind in outbox.toml";
    }
}
