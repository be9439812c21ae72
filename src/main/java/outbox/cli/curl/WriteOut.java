package outbox.cli.curl;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import outbox.body.Json;
import outbox.body.RawReply;
import outbox.body.Text;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Terminal;
import outbox.request.Header;
import outbox.request.Url;
import outbox.util.Failure;

/** curl's {@code -w}. */
final class WriteOut {
    private static final Pattern PIECE = Pattern.compile("(?s)%(header)?\\{([^}]*)}|%%|\\\\[nrt]|\\\\.|.");
    private static final double MICROSECONDS = 1e6;

    private final Ending ending;
    private final Map<String, Object> variables = new TreeMap<>();

    WriteOut(Ending ending, Transfer transfer, int number, Duration took) {
        this.ending = ending;
        RawReply reply = ending.reply();
        List<List<String>> heads = reply.headLines();
        boolean answered = ending.status() > 0;
        double total = Math.max(1, took.toNanos() / 1000) / MICROSECONDS;
        long down = reply.body().length();
        long up = Long.parseLong(reply.fact("size_upload", "0"));
        variables.putAll(Map.of(
                "http_code",
                ending.status(),
                "response_code",
                ending.status(),
                "exitcode",
                ending.exit(),
                "errormsg",
                ending.error(),
                "url",
                transfer.url(),
                "url_effective",
                ending.url(),
                "urlnum",
                number,
                "method",
                reply.fact("method", ending.sent().method()),
                "scheme",
                ending.url().split(":", 2)[0].toUpperCase(Locale.ROOT),
                "filename_effective",
                requireNonNullElse(transfer.output(), "")));
        variables.putAll(Map.of(
                "size_download",
                down,
                "size_upload",
                up,
                "size_header",
                reply.heads().length(),
                "speed_download",
                (long) (down / total),
                "speed_upload",
                (long) (up / total),
                "content_type",
                reply.header("content-type"),
                "num_redirects",
                Math.max(0, heads.size() - 1),
                "num_headers",
                answered ? heads.get(heads.size() - 1).size() - 1 : 0,
                "num_connects",
                answered ? 1 : 0,
                "http_version",
                answered ? version(heads.get(heads.size() - 1)) : "0"));
        Header referer = ending.sent().headers().find("Referer");
        variables.putAll(Map.of(
                "redirect_url",
                redirect(),
                "referer",
                referer == null ? "" : referer.value(),
                "http_connect",
                0,
                "ssl_verify_result",
                0,
                "time_total",
                total,
                "time_namelookup",
                0.0,
                "time_redirect",
                0.0));
        for (String end : List.of("remote", "local")) {
            variables.put(end + "_ip", reply.fact(end + "_ip", ""));
            variables.put(end + "_port", Integer.parseInt(reply.fact(end + "_port", "0")));
        }
        double connected = Long.parseLong(reply.fact("time_connect", "0")) / MICROSECONDS;
        variables.putAll(Map.of(
                "time_connect",
                connected,
                "time_pretransfer",
                connected,
                "time_appconnect",
                ending.url().startsWith("https") ? connected : 0.0,
                "time_starttransfer",
                Long.parseLong(reply.fact("time_starttransfer", "0")) / MICROSECONDS));
    }

    void print(String format, Output out, Output err) {
        Output to = out;
        for (Matcher piece = PIECE.matcher(format); piece.find(); ) {
            String name = piece.group(2);
            if (name == null) {
                write(
                        piece.group().matches("\\\\[nrt]")
                                ? piece.group().translateEscapes()
                                : piece.group().replace("%%", "%"),
                        to);
            } else if (name.equals("stdout") || name.equals("stderr")) {
                to = name.equals("stdout") ? out : err;
            } else if (name.equals("onerror") && ending.exit() == 0) {
                return;
            } else if (piece.group(1) != null || variables.containsKey(name) || name.matches("(header_)?json")) {
                String value = piece.group(1) != null ? ending.reply().header(name) : value(name);
                write(to.isTerminal() && !name.endsWith("json") ? Terminal.escape(value) : value, to);
            } else if (!name.equals("onerror")) {
                err.line("outbox: unknown --write-out variable " + name);
            }
        }
    }

    private String value(String name) {
        if (name.equals("json")) {
            return variables.entrySet().stream()
                    .map(one -> Json.quote(one.getKey()) + ":" + json(one.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (name.equals("header_json")) {
            return ending.reply().headers().entrySet().stream()
                    .map(one -> Json.quote(one.getKey()) + ":"
                            + one.getValue().stream().map(Json::quote).collect(Collectors.joining(",", "[", "]")))
                    .collect(Collectors.joining(",\n", "{", "\n}"));
        }
        Object value = requireNonNull(variables.get(name));
        return name.matches("http_code|response_code|http_connect") ? "%03d".formatted((Integer) value) : plain(value);
    }

    private String redirect() {
        String location = ending.reply().header("location");
        try {
            Url url = Url.parse(ending.url()).resolve(location);
            return ending.status() / 100 == 3 && !location.isEmpty() ? url.text() : "";
        } catch (Failure notHttp) {
            return location;
        }
    }

    private static String version(List<String> head) {
        return head.get(0).startsWith("HTTP/1.0") ? "1" : "1.1";
    }

    private static String json(Object value) {
        if (value instanceof String text) {
            return text.isEmpty() ? "null" : Json.quote(text);
        }
        return plain(value);
    }

    private static String plain(Object value) {
        return value instanceof Double seconds ? String.format(Locale.ROOT, "%.6f", seconds) : value.toString();
    }

    private static void write(String text, Output to) {
        byte[] bytes = Text.bytes(text);
        to.write(bytes, 0, bytes.length);
    }
}
