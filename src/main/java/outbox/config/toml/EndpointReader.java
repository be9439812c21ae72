package outbox.config.toml;

import com.fasterxml.jackson.core.JsonToken;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Json;
import outbox.config.Endpoint;
import outbox.config.ReplyRules;
import outbox.config.SecretSource;
import outbox.config.Upload;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Numbers;
import outbox.util.Sizes;

/** Reads the keys of a kind that say how to reach its server. */
final class EndpointReader {
    static final List<String> LOGINS = List.of("bearer", "basic", "oauth2", "aws_sigv4");

    private enum ClientAuth {
        BASIC,
        POST
    }

    private final Path store;
    private boolean sawCommand;

    /** @param store what relative paths are relative to */
    EndpointReader(Path store) {
        this.store = store;
    }

    boolean sawCommand() {
        return sawCommand;
    }

    /** {@code name} is empty for the defaults. */
    Endpoint read(String name, TomlTable kind) {
        if (kind.has("url") && kind.has("exec")) {
            throw kind.wrong("exec", "cannot go with url; remove one of them");
        }
        for (String other : List.of("exec", "batch", "sign", "gzip")) {
            if (kind.has("upload") && (other.equals("gzip") ? kind.flag(other, false) : kind.has(other))) {
                throw kind.wrong("upload", "cannot go with " + other + "; remove one of them");
            }
        }
        if (kind.has("upload") && !kind.table("retry_if").keys().isEmpty()) {
            throw kind.wrong(
                    "upload",
                    "cannot go with retry_if, since each match would send the whole file again; set retry_if = {} for this kind");
        }
        String keyHeader = kind.has("key_header") ? kind.text("key_header") : Header.KEY;
        checkName(kind, "key_header", keyHeader);
        return new Endpoint(
                new Endpoint.Address(
                        kind.has("url") ? url(kind, "url") : null,
                        hasAddress(kind) ? "" : name.toLowerCase(Locale.ROOT),
                        kind.has("exec") ? command(kind, "exec") : List.of()),
                new Endpoint.Access(
                        headers(kind.table("headers"), keyHeader),
                        login(kind),
                        kind.has("sign") ? source(kind, "sign", Secrets::signingKey) : null,
                        tls(kind.table("tls"))),
                new Endpoint.KeyHeader(keyHeader, kind.flag("key_quoted", false)),
                new Endpoint.Transfer(
                        upload(kind),
                        kind.parse("limit_rate", EndpointReader::bytesPerSecond).orElse(0L)),
                replies(kind));
    }

    static boolean hasAddress(TomlTable kind) {
        return kind.has("url") || kind.has("exec");
    }

    private static long bytesPerSecond(String text) {
        if (!text.endsWith("/s")) {
            throw Failure.data("\"" + text + "\" is not a speed; write \"50KiB/s\"");
        }
        return Sizes.parse(text.substring(0, text.length() - 2));
    }

    private Endpoint.Aws aws(TomlTable aws) {
        aws.allowOnly("region", "service", "access_key_id", "secret_access_key", "session_token");
        for (String name : List.of("region", "service")) {
            if (!aws.text(name).matches("[\\w.-]+")) {
                throw aws.wrong(name, "must be a name such as eu-west-1 or s3");
            }
        }
        return new Endpoint.Aws(
                aws.text("region"),
                aws.text("service"),
                source(aws, "access_key_id", any -> any),
                source(aws, "secret_access_key", any -> any),
                aws.has("session_token") ? source(aws, "session_token", any -> any) : null);
    }

    private Map<String, SecretSource> headers(TomlTable table, String keyHeader) {
        Map<String, SecretSource> headers = new LinkedHashMap<>();
        for (String name : table.keys()) {
            checkName(table, name, name);
            if (name.equalsIgnoreCase(keyHeader)) {
                throw table.wrong(name, "carries each operation's own key; remove it");
            }
            headers.put(name, source(table, name, value -> Header.of(name, value)));
        }
        return headers;
    }

    private static void checkName(TomlTable table, String key, String name) {
        if (table.checked(key, name, text -> Header.of(text, "")).frames()) {
            throw table.wrong(key, "outbox sets " + name + " itself; remove it");
        }
    }

    private Endpoint.@Nullable Login login(TomlTable kind) {
        List<String> given = new ArrayList<>(LOGINS);
        given.retainAll(kind.keys());
        if (given.size() > 1) {
            throw kind.wrong(given.get(1), "cannot go with " + given.get(0) + "; remove one of them");
        }
        if (kind.has("bearer")) {
            return new Endpoint.Bearer(source(kind, "bearer", token -> Header.of(Header.AUTHORIZATION, token)));
        }
        if (kind.has("aws_sigv4")) {
            return aws(kind.table("aws_sigv4"));
        }
        if (kind.has("basic")) {
            TomlTable basic = kind.table("basic").allowOnly("user", "password");
            return new Endpoint.Basic(source(basic, "user", any -> any), source(basic, "password", any -> any));
        }
        return kind.has("oauth2") ? oauth2(kind.table("oauth2")) : null;
    }

    private Endpoint.OAuth2 oauth2(TomlTable oauth) {
        oauth.allowOnly("token_url", "client_id", "client_secret", "scope", "auth", "params");
        Map<String, String> params = new LinkedHashMap<>();
        if (oauth.has("scope")) {
            params.put("scope", oauth.text("scope"));
        }
        TomlTable more = oauth.table("params");
        for (String name : more.keys()) {
            if (name.equals("client_secret") || params.put(name, more.text(name)) != null) {
                throw more.wrong(name, "has a key of its own in oauth2; remove it here");
            }
        }
        boolean inForm = oauth.parse("auth", text -> Labels.parse(ClientAuth.values(), text) == ClientAuth.POST)
                .orElse(false);
        return new Endpoint.OAuth2(
                url(oauth, "token_url"),
                source(oauth, "client_id", any -> any),
                source(oauth, "client_secret", any -> any),
                inForm,
                params);
    }

    private Endpoint.Tls tls(TomlTable tls) {
        tls.allowOnly("ca", "cert", "key");
        if (tls.has("key") && !tls.has("cert")) {
            throw tls.wrong("cert", "is missing; a key needs its certificate");
        }
        return new Endpoint.Tls(
                tls.has("ca") ? path(tls, "ca") : null,
                tls.has("cert") ? path(tls, "cert") : null,
                tls.has("key") ? path(tls, "key") : null);
    }

    private static Map<Integer, Outcome.Type> statuses(TomlTable table, boolean exitCodes) {
        table.allowOnly("done", "retry", "rejected", "unavailable");
        Map<Integer, Outcome.Type> statuses = new HashMap<>();
        for (String type : table.keys()) {
            for (String text : table.list(type, JsonToken.VALUE_NUMBER_INT, "[404, 409]")) {
                int status = Numbers.isDigits(text) && text.length() <= 3 ? Integer.parseInt(text) : -1;
                if (exitCodes ? status < 0 || status > 255 : status < 200 || status > 599) {
                    throw table.wrong(
                            type,
                            text + " is not "
                                    + (exitCodes
                                            ? "an exit code; use 0 to 255"
                                            : "a final HTTP status; use 200 to 599"));
                }
                if (statuses.put(status, Labels.parse(Outcome.Type.values(), type)) != null) {
                    throw table.wrong(type, status + " is listed twice; keep one");
                }
            }
        }
        return statuses;
    }

    private static ReplyRules replies(TomlTable kind) {
        return new ReplyRules(
                statuses(kind.table("statuses"), kind.has("exec")),
                kind.has("expect") ? fields(kind.table("expect")) : null,
                fields(kind.table("retry_if")),
                kind.flag("portal_check", true));
    }

    private static List<ReplyRules.Field> fields(TomlTable table) {
        List<ReplyRules.Field> fields = new ArrayList<>();
        for (String key : table.keys()) {
            if (table.isTable(key) && !table.table(key).allowOnly("absent").flag("absent", false)) {
                throw table.wrong(key, "takes a value, or { absent = true }");
            }
            String pointer = key.isEmpty() ? "" : Json.pointer(key);
            fields.add(new ReplyRules.Field(pointer, table.isTable(key) ? null : table.scalar(key)));
        }
        return fields;
    }

    private static @Nullable Upload upload(TomlTable kind) {
        if (!kind.has("upload")) {
            if (kind.has("piece")) {
                throw kind.wrong("piece", "goes only with upload; remove it");
            }
            return null;
        }
        Upload.Protocol protocol =
                kind.checked("upload", kind.text("upload"), text -> Labels.parse(Upload.Protocol.values(), text));
        return kind.parse("piece", text -> Upload.of(protocol, Sizes.parse(text)))
                .orElse(Upload.of(protocol));
    }

    private SecretSource url(TomlTable table, String key) {
        return source(table, key, Url::parse);
    }

    /** @param check refuses a literal value that could never work */
    private SecretSource source(TomlTable table, String key, Function<String, ?> check) {
        if (!table.isTable(key)) {
            table.checked(key, table.text(key), check);
            return new SecretSource.Literal(table.text(key));
        }
        TomlTable from = table.table(key).allowOnly("env", "file", "command");
        if (from.keys().size() != 1) {
            throw table.wrong(key, "takes exactly one of env, file and command");
        }
        if (from.has("env")) {
            return new SecretSource.Variable(from.text("env"));
        }
        return from.has("file")
                ? new SecretSource.InFile(path(from, "file"))
                : new SecretSource.FromCommand(command(from, "command"));
    }

    private List<String> command(TomlTable table, String key) {
        String example = "[\"program\", \"argument\"], which runs without a shell";
        List<String> arguments = table.list(key, JsonToken.VALUE_STRING, example);
        if (arguments.isEmpty() || arguments.get(0).isEmpty()) {
            throw table.wrong(key, "must be a list such as " + example);
        }
        sawCommand = true;
        return arguments;
    }

    private Path path(TomlTable table, String key) {
        try {
            return store.resolve(table.text(key));
        } catch (InvalidPathException e) {
            throw table.wrong(key, "is not a path; remove the characters that a file name cannot hold");
        }
    }
}
