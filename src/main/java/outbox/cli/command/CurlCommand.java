package outbox.cli.command;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CurlGrammar;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.KeepFlags;
import outbox.cli.curl.Questions;
import outbox.cli.curl.ReplyFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.curl.SystemCurl;
import outbox.cli.session.Configs;
import outbox.cli.session.ProcessContext;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.util.Failure;

final class CurlCommand implements Command {
    private static final int UNSUPPORTED_PROTOCOL = 1;
    private static final int USAGE = 2;
    private static final int BAD_URL = 3;
    private static final int CANNOT_READ = 26;

    private CurlGrammar.@Nullable Parsed parsed;

    @Override
    public Usage usage() {
        return new Usage(
                "URL...",
                "As curl, and keep the request if it cannot be delivered now.",
                List.of("outbox curl -fsS https://api.example.com/orders --json @order.json"),
                "The options, the output and the exit codes are curl's. A request that stays queued reads as an empty 202, and exits 0. A question is handed to curl itself, and is not kept: a HEAD, a GET without a query or whose answer the script takes, or a login. In a request that is kept, an option of curl's that is not listed here either changes nothing, or is refused by name.",
                RequestFlags.with(CurlOptions.Scope.CURL, KeepFlags.all()));
    }

    @Override
    public Arguments parse(List<String> words, ProcessContext host) {
        List<Flag> flags = usage().flags();
        flags.add(Flag.STORE);
        // A script that asks `curl --version` wants to know what curl can do.
        if (!SystemCurl.isStoodInFor()) {
            flags.addAll(List.of(Flag.HELP, Flag.VERSION));
        }
        parsed = CurlGrammar.parse(words, flags, host);
        return parsed.arguments();
    }

    @Override
    public boolean stores() {
        return true;
    }

    @Override
    public int failed(List<String> words, int code, Failure.@Nullable Type type) {
        if (type == null) {
            return code;
        }
        return switch (type) {
            case USAGE -> USAGE;
            case MISSING -> CANNOT_READ;
            case BAD_URL -> BAD_URL;
            case BAD_SCHEME -> UNSUPPORTED_PROTOCOL;
            default -> code;
        };
    }

    @Override
    public int run(Arguments arguments, Session session) {
        CurlGrammar.Parsed line = requireNonNull(parsed);
        Configs.Loaded config = loadConfig(session, arguments);
        if (SystemCurl.hasComeBack(session.host)) {
            return new Unkept(session, config, line, new Interruption()).ask();
        }
        Questions.Found questions = Questions.in(arguments, session.host);
        if (questions.areAllThereIs()) {
            return new Unkept(session, config, line, new Interruption()).ask();
        }
        if (ReplyFlags.showsErrors(arguments)) {
            line.passedOver().forEach(problem -> session.warn(problem + ". That line is left out."));
        }
        return new Kept(session, config, line, questions).run();
    }

    private static Configs.Loaded loadConfig(Session session, Arguments arguments) {
        try {
            return ReplyFlags.showsErrors(arguments) ? session.loadConfig() : session.loadConfigQuietly();
        } catch (Failure unusableStore) {
            // What needs the store meets that again, and says so.
            return new Configs.Loaded(StoreConfig.DEFAULT, null, true);
        }
    }
}
