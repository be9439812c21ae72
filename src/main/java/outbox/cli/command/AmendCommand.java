package outbox.cli.command;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import outbox.admin.Amendment;
import outbox.admin.BulkChange;
import outbox.admin.Selection;
import outbox.admin.UrlChange;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.curl.CookieJar;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.CurlOptions;
import outbox.cli.curl.HeaderFlags;
import outbox.cli.curl.OptionFlags;
import outbox.cli.curl.RequestFlags;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.model.State;
import outbox.request.Header;
import outbox.request.Url;
import outbox.util.Failure;

final class AmendCommand implements Command {
    private static final Set<State> AMENDABLE = Set.of(State.PENDING, State.PARKED);

    private static final Flag URL = Flag.valued("--url", "URL", "A new URL, for one parked operation.");
    private static final Flag ORIGIN =
            Flag.valued("--origin", "ORIGIN", "A new scheme, host and port; each path stays.");
    private static final Flag REPLACE =
            Flag.valued("--replace-url", "OLD NEW", "Put NEW for the first OLD in each URL that has it.");
    private static final Flag EXEC = Flag.valued(
            "--exec", "COMMAND", "Pipe each body through this shell command. If it fails for any, nothing changes.");
    private static final Flag FORCE = Flag.plain(
            "--force", "Go on despite a superseded write, a key that may have been applied, or several origins.");

    @Override
    public Usage usage() {
        return new Usage(
                "[ID... | -]",
                "Change operations, and put parked ones back in line.",
                List.of(
                        "outbox amend 57 --json @fixed.json",
                        "outbox amend --like 57 --exec 'sed s/kilo/kg/'",
                        "outbox amend --kind api.example.com -H 'Authorization: Bearer NEW'",
                        "outbox amend --all --origin https://new.example.com"),
                "A body or a URL is for one parked operation, and a new body means a new key. --exec, headers, certificates,"
                        + " --origin and --replace-url also go to pending ones, and filters take both unless --state"
                        + " says otherwise. 'Name:' removes a header.",
                Selectors.with(
                        CurlOptions.DATA,
                        CurlOptions.DATA_BINARY,
                        CurlOptions.DATA_RAW,
                        CurlOptions.JSON,
                        CurlOptions.HEADER,
                        CurlOptions.CA,
                        CurlOptions.CERT,
                        CurlOptions.CERT_KEY,
                        URL,
                        ORIGIN,
                        REPLACE,
                        EXEC,
                        FORCE,
                        Selectors.DRY_RUN,
                        Selectors.ALL,
                        Selectors.CHANGED_STATE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        arguments.exclude(URL, ORIGIN, REPLACE);
        arguments.exclude(ORIGIN, REPLACE);
        arguments.require(CurlOptions.CERT_KEY, CurlOptions.CERT);
        boolean newBody = RequestFlags.hasData(arguments);
        boolean changesMore =
                newBody || arguments.has(CurlOptions.HEADER, CurlOptions.CA, CurlOptions.CERT, URL, ORIGIN, REPLACE);
        String script = arguments.text(EXEC);
        if (script != null) {
            if (changesMore || script.isBlank()) {
                throw Failure.usage("--exec takes a command, and goes with no other change");
            }
            Selection selection = Selectors.selection(arguments, AMENDABLE, session);
            return AmendByCommand.run(arguments, session, selection, script, arguments.has(FORCE));
        }
        if (!changesMore) {
            throw Failure.usage(
                    "say what to change: -d, --json, --exec, -H, --cacert, --cert, --url, --origin or --replace-url");
        }
        if ((newBody || arguments.has(URL))
                && (arguments.operands().size() != 1 || arguments.operands().contains("-"))) {
            throw Failure.usage(
                    "a new body or URL is for one operation; give its id, or change many bodies with --exec");
        }
        UrlChange url = urlChange(arguments);
        StoreConfig config = session.config();
        CurlData data = CurlData.of(session, config);
        List<Header> headers = new HeaderFlags(arguments, data, new CookieJar(session.host), false).given;
        Selection selection = Selectors.selection(arguments, AMENDABLE, session);
        Amendment amendment = new Amendment(
                config,
                newBody ? data.join(RequestFlags.pieces(arguments, false)) : null,
                arguments.has(CurlOptions.JSON),
                headers,
                OptionFlags.certificates(arguments, session.host),
                url,
                selection.ids() != null,
                arguments.has(FORCE),
                session.host.clock(),
                session.host.random());
        if (arguments.has(ORIGIN, REPLACE)) {
            checkUrls(session, selection, amendment);
        }
        return BulkReport.run(arguments, session, selection, amendment, "amended");
    }

    private static UrlChange urlChange(Arguments arguments) {
        List<Arguments.Given> pair = arguments.all(REPLACE);
        if (!pair.isEmpty() && (pair.size() != 2 || pair.get(0).value().isEmpty())) {
            throw Failure.usage("--replace-url takes one OLD, which is not empty, and one NEW");
        }
        String whole = arguments.text(URL);
        String origin = arguments.value(ORIGIN, AmendCommand::origin);
        if (whole != null) {
            return new UrlChange.Whole(whole);
        }
        if (origin != null) {
            return new UrlChange.Origin(origin);
        }
        return pair.isEmpty()
                ? UrlChange.NONE
                : new UrlChange.Replacement(pair.get(0).value(), pair.get(1).value());
    }

    /**
     * Refuses a filter that spans several origins, before anything is changed. A filter that is too wide would send
     * other servers' requests, and their credentials, to the new one.
     */
    private static void checkUrls(Session session, Selection selection, Amendment amendment) {
        Set<String> origins = new TreeSet<>();
        new BulkChange(session.store, selection, amendment).run(true, operation -> {
            if (!Url.originOf(amendment.url().apply(operation.content().url())).equals(operation.origin())) {
                origins.add(operation.origin());
            }
        });
        if (origins.size() > 1 && !amendment.named() && !amendment.force()) {
            throw Failure.data("these operations are for " + origins.size() + " origins, such as "
                    + origins.iterator().next() + ". Nothing was changed; narrow them with --kind, or use --force.");
        }
    }

    private static String origin(String text) {
        if (!Url.parse(text).target().equals("/")) {
            throw Failure.data("give only the scheme, host and port, as in https://new.example.com");
        }
        return text.substring(0, Url.authorityEnd(text));
    }
}
