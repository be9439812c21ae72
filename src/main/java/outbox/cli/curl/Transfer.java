package outbox.cli.curl;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.cli.args.Arguments;
import outbox.request.Url;
import outbox.util.Failure;

/**
 * One request of a command line.
 *
 * @param upload the file of its {@code -T}
 * @param output the file for its reply; null for stdout
 * @param position which of the command line's URLs it comes from, counted from zero
 */
public record Transfer(
        String url, @Nullable String upload, @Nullable String output, int position) {
    /** Stands for the name that ends the URL. */
    private static final String REMOTE_NAME = "\0";

    /** The one that {@code enqueue} and {@code send} take, with its URL as it was typed. */
    public static Transfer only(Arguments arguments) {
        List<String> urls = new ArrayList<>(arguments.operands());
        for (Arguments.Given given : arguments.all(CurlOptions.URL)) {
            urls.add(given.value());
        }
        if (urls.size() > 1) {
            throw Failure.usage("one operation has one URL, and " + urls.size()
                    + " were given; is a quote missing? `outbox curl` takes several");
        }
        if (arguments.all(CurlOptions.UPLOAD).size() > 1) {
            throw Failure.usage("one operation uploads one file; `outbox curl` takes several");
        }
        String url = urls.isEmpty() ? "" : urls.get(0);
        int outputs = arguments.all(CurlOptions.OUTPUT, CurlOptions.REMOTE_NAME).size();
        return new Transfer(
                url,
                arguments.text(CurlOptions.UPLOAD),
                output(arguments, Math.max(0, outputs - 1), new Glob(url, List.of())),
                0);
    }

    /** As curl has them: the first URL goes with the first upload and the first output, and so on. */
    public static List<Transfer> all(Arguments arguments) {
        List<String> urls = RequestFlags.urls(arguments);
        List<Arguments.Given> uploads = arguments.all(CurlOptions.UPLOAD);
        boolean literal = arguments.has(CurlOptions.NO_GLOB);
        List<Transfer> transfers = new ArrayList<>();
        for (int i = 0; i < urls.size(); i++) {
            String pattern = literal ? urls.get(i) : ChainFlags.escape(urls.get(i), arguments);
            for (Glob upload : Glob.expand(i < uploads.size() ? uploads.get(i).value() : "", literal)) {
                for (Glob url : Glob.expand(pattern, literal)) {
                    transfers.add(new Transfer(
                            whole(url.text(), arguments),
                            upload.text().isEmpty() ? null : upload.text(),
                            output(arguments, i, url),
                            i));
                }
            }
        }
        return transfers;
    }

    static String withScheme(String typed, Arguments arguments) {
        if (typed.matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]*://.*")) {
            return typed;
        }
        if (typed.matches("(?is)https?:/.*")) {
            return typed.replaceFirst(":/", "://");
        }
        return arguments.text(CurlOptions.DEFAULT_SCHEME, "http") + "://" + typed;
    }

    /** As curl would send it. */
    private static String whole(String typed, Arguments arguments) {
        if (typed.startsWith("@")) {
            throw Failure.usage("curl's --url @FILE is not supported, so nothing was stored: give the URLs themselves");
        }
        if (Url.isRelative(typed)) {
            return typed;
        }
        String url = withScheme(typed, arguments);
        Url.parse(url);
        int end = Url.authorityEnd(url);
        String rest = arguments.has(CurlOptions.PATH_AS_IS) ? url.substring(end) : Url.withoutDots(url.substring(end));
        // curl 7 escapes in lower case.
        return url.substring(0, end)
                + Pattern.compile("[^\\x00-\\x7f]+")
                        .matcher(rest)
                        .replaceAll(
                                other -> Url.encode(Text.bytes(other.group())).toLowerCase(Locale.ROOT));
    }

    /** What the flags say of the file for a URL's reply; null for stdout. */
    static @Nullable String namedOutput(Arguments arguments, int index) {
        List<Arguments.Given> outputs =
                arguments.all(CurlOptions.OUTPUT, CurlOptions.REMOTE_NAME, CurlOptions.NO_REMOTE_NAME);
        if (index >= outputs.size()) {
            return followsRemoteNames(arguments, index) ? REMOTE_NAME : null;
        }
        Arguments.Given output = outputs.get(index);
        if (output.flag().equals(CurlOptions.REMOTE_NAME)) {
            return REMOTE_NAME;
        }
        return output.flag().equals(CurlOptions.NO_REMOTE_NAME)
                        || output.value().equals("-")
                ? null
                : output.value();
    }

    private static @Nullable String output(Arguments arguments, int index, Glob url) {
        String given = namedOutput(arguments, index);
        if (given == null) {
            return null;
        }
        boolean named = !given.equals(REMOTE_NAME);
        String name = named
                ? url.fill(given)
                : Url.withoutQuery(url.text().replaceFirst("^.*?://", "")).replaceFirst("^[^/]*$|.*[/\\\\]", "");
        if (name.isEmpty()) {
            throw Failure.usage(named ? "-o names no file" : "-O needs a URL that ends in a name");
        }
        boolean inFolder = arguments.has(CurlOptions.OUTPUT_DIR) && !name.equals("/dev/null");
        return inFolder ? arguments.text(CurlOptions.OUTPUT_DIR) + "/" + name : name;
    }

    /** As in curl, {@code --remote-name-all} holds only for the URLs after it. */
    private static boolean followsRemoteNames(Arguments arguments, int index) {
        return arguments.all(CurlOptions.URL, CurlOptions.REMOTE_NAMES).stream()
                .limit(index + 1)
                .anyMatch(given -> given.flag().equals(CurlOptions.REMOTE_NAMES));
    }
}
