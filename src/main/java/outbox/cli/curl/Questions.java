package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import outbox.cli.args.Arguments;
import outbox.cli.session.ProcessContext;
import outbox.request.Asking;
import outbox.request.Header;
import outbox.util.Failure;

/**
 * Which calls are questions. A question's answer is of use only now, so it is never kept: a script must see that it
 * failed. The rule reads no more of the command line than it needs, since curl may know options that outbox does not.
 */
public final class Questions {
    /** For each part of a command line, and in it for each URL, whether its request is a question. */
    public record Found(List<List<Boolean>> byPart) {
        public boolean has(int part, int position) {
            return byPart.get(part).get(position);
        }

        public boolean areAllThereIs() {
            for (List<Boolean> part : byPart) {
                if (part.contains(false)) {
                    return false;
                }
            }
            return true;
        }
    }

    private final Arguments arguments;
    private final ProcessContext host;
    private final List<String> urls;

    /** {@code arguments} are those between two uses of {@code --next}. */
    public Questions(Arguments arguments, ProcessContext host) {
        this.arguments = arguments;
        this.host = host;
        urls = RequestFlags.urls(arguments);
    }

    /** Call it before any input is read, since the rule may look at the start of a pipe. */
    public static Found in(Arguments commandLine, ProcessContext host) {
        List<List<Boolean>> byPart = new ArrayList<>();
        for (Arguments part : CurlGrammar.parts(commandLine)) {
            byPart.add(new Questions(part, host).ofEachUrl());
        }
        return new Found(byPart);
    }

    private List<Boolean> ofEachUrl() {
        List<Boolean> verdicts = new ArrayList<>();
        for (int position = 0; position < urls.size(); position++) {
            verdicts.add(isQuestion(position));
        }
        return verdicts;
    }

    private boolean isQuestion(int position) {
        if (KeepFlags.forbidKeeping(arguments)) {
            return true;
        }
        if (KeepFlags.askForKeeping(arguments) || hasKey()) {
            return false;
        }
        if (Asking.isMethod(method(position))) {
            return true;
        }
        if (method(position).equals("GET") && (!hasQuery(position) || takesAnswer(position))) {
            return true;
        }
        return isLogin(position);
    }

    /** The first URL that is a GET with a query, which may be a device's way to report. */
    public Optional<String> possibleReport() {
        for (int position = 0; position < urls.size(); position++) {
            if (method(position).equals("GET") && hasQuery(position)) {
                return Optional.of(urls.get(position));
            }
        }
        return Optional.empty();
    }

    private String method(int position) {
        boolean uploads = position < arguments.all(CurlOptions.UPLOAD).size();
        return RequestFlags.method(arguments, uploads).toUpperCase(Locale.ROOT);
    }

    private boolean hasKey() {
        String start = Header.KEY.toLowerCase(Locale.ROOT) + ":";
        for (String header : arguments.texts(CurlOptions.HEADER)) {
            String lines = header.startsWith("@") ? peek(header.substring(1)) : header;
            if (lines.toLowerCase(Locale.ROOT)
                    .lines()
                    .anyMatch(line -> line.startsWith(start) && !line.strip().equals(start))) {
                return true;
            }
        }
        return false;
    }

    private boolean hasQuery(int position) {
        return urls.get(position).split("#", -1)[0].contains("?")
                || arguments.has(CurlOptions.URL_QUERY)
                || (arguments.has(CurlOptions.GET) && RequestFlags.hasData(arguments));
    }

    private boolean takesAnswer(int position) {
        if (urls.get(position).startsWith("@")) {
            // curl 8 reads URLs from that file, and saves each reply under its name.
            return true;
        }
        String file = Transfer.namedOutput(arguments, position);
        boolean toStdout = file == null || file.equals("/dev/stdout");
        String headersFile = arguments.text(CurlOptions.DUMP_HEADER, "/dev/null");
        if ((file != null && isOwnFile(file)) || isOwnFile(headersFile)) {
            return true;
        }
        boolean prints = toStdout || arguments.has(CurlOptions.WRITE_OUT) || headersFile.equals("-");
        return prints && host.out().isDescriptor() && Stdout.isTaken();
    }

    private static boolean isOwnFile(String name) {
        return !Set.of("-", "/dev/null", "/dev/stdout", "/dev/stderr").contains(name);
    }

    private boolean isLogin(int position) {
        if (arguments.has(CurlOptions.COOKIE_JAR) && !arguments.has(CurlOptions.COOKIE)) {
            return true;
        }
        if (Asking.isLogin(urls.get(position).replaceFirst("^[^?]*[?]?", ""))) {
            return true;
        }
        for (Arguments.Given field : arguments.all(CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            if (field.value().startsWith(Asking.GRANT + "=")) {
                return true;
            }
        }
        for (CurlData.Piece piece : RequestFlags.pieces(arguments, true)) {
            String file = CurlData.fileOf(piece);
            if (Asking.isLogin(file == null ? piece.argument() : peek(file))) {
                return true;
            }
        }
        return false;
    }

    /** A character for each byte. */
    private String peek(String file) {
        try {
            return new String(host.inputs().peek(file, Asking.LARGEST_BODY), ISO_8859_1);
        } catch (IOException | Failure unreadable) {
            // Whoever reads it next says why.
            return "";
        }
    }
}
