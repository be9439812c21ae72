package outbox.config.toml;

import static outbox.config.toml.Key.offByDefault;
import static outbox.config.toml.SecretSyntax.IDENTIFIER;
import static outbox.config.toml.SecretSyntax.SECRET;
import static outbox.config.toml.Syntax.TEXT;
import static outbox.config.toml.Syntax.oneOf;
import static outbox.config.toml.Syntax.quoted;

import java.util.LinkedHashMap;
import java.util.Map;
import outbox.config.Endpoint;
import outbox.config.SecretSource;
import outbox.request.Header;
import outbox.request.Secrets;

/** The ways to log in, and the keys inside each. */
final class LoginSyntax {
    private enum ClientAuth {
        BASIC,
        POST
    }

    private static final Syntax<String> AWS_NAME = Syntax.of(LoginSyntax::awsName);
    private static final Syntax<Map<String, String>> FORM =
            Syntax.of(LoginSyntax::form).eachShownBy(LoginSyntax::shownField);

    private static final KeyTable BASIC_KEYS = new KeyTable();
    private static final Key<SecretSource> USER = BASIC_KEYS.add(Key.of("user", SECRET));
    private static final Key<SecretSource> PASSWORD = BASIC_KEYS.add(Key.of("password", SECRET));

    private static final KeyTable OAUTH2_KEYS = new KeyTable();
    private static final Key<SecretSource> TOKEN_URL = OAUTH2_KEYS.add(Key.of("token_url", SecretSyntax.URL));
    private static final Key<SecretSource> CLIENT_ID = OAUTH2_KEYS.add(Key.of("client_id", IDENTIFIER));
    private static final Key<SecretSource> CLIENT_SECRET = OAUTH2_KEYS.add(Key.of("client_secret", SECRET));
    private static final Key<String> SCOPE = OAUTH2_KEYS.add(Key.of("scope", TEXT));
    private static final Key<ClientAuth> AUTH =
            OAUTH2_KEYS.add(offByDefault("auth", oneOf(ClientAuth.values()), ClientAuth.BASIC));
    private static final Key<Map<String, String>> PARAMS = OAUTH2_KEYS.add(Key.of("params", FORM));

    private static final KeyTable AWS_KEYS = new KeyTable();
    private static final Key<String> REGION = AWS_KEYS.add(Key.of("region", AWS_NAME));
    private static final Key<String> SERVICE = AWS_KEYS.add(Key.of("service", AWS_NAME));
    private static final Key<SecretSource> ACCESS_KEY_ID = AWS_KEYS.add(Key.of("access_key_id", IDENTIFIER));
    private static final Key<SecretSource> SECRET_ACCESS_KEY = AWS_KEYS.add(Key.of("secret_access_key", SECRET));
    private static final Key<SecretSource> SESSION_TOKEN = AWS_KEYS.add(Key.of("session_token", SECRET));

    static final Syntax<Endpoint.Login> BEARER = Syntax.of(LoginSyntax::bearer).shownBy(SECRET::shown);
    static final Syntax<Endpoint.Login> BASIC = BASIC_KEYS.readBy(LoginSyntax::basic);
    static final Syntax<Endpoint.Login> OAUTH2 = OAUTH2_KEYS.readBy(LoginSyntax::oauth2);
    static final Syntax<Endpoint.Login> AWS = AWS_KEYS.readBy(LoginSyntax::aws);

    private LoginSyntax() {}

    private static Endpoint.Login bearer(TomlTable kind, String key) {
        return new Endpoint.Bearer(SecretSyntax.read(kind, key, token -> Header.of(Header.AUTHORIZATION, token)));
    }

    private static Endpoint.Login basic(TomlTable basic) {
        return new Endpoint.Basic(USER.get(basic), PASSWORD.get(basic));
    }

    private static Endpoint.Login oauth2(TomlTable oauth) {
        Map<String, String> params = PARAMS.get(oauth);
        boolean inForm = AUTH.get(oauth) == ClientAuth.POST;
        return new Endpoint.OAuth2(
                TOKEN_URL.get(oauth), CLIENT_ID.get(oauth), CLIENT_SECRET.get(oauth), inForm, params);
    }

    /** The scope, and then the further fields. */
    private static Map<String, String> form(TomlTable oauth, String key) {
        Map<String, String> form = new LinkedHashMap<>();
        if (SCOPE.isIn(oauth)) {
            form.put(SCOPE.name(), SCOPE.get(oauth));
        }
        TomlTable more = oauth.table(key);
        for (String name : more.keys()) {
            if (name.equals(CLIENT_SECRET.name()) || form.put(name, more.text(name)) != null) {
                throw more.wrong(name, "has a key of its own in oauth2; remove it here");
            }
        }
        return form;
    }

    /** Only the audience is known to be no secret. */
    private static Object shownField(TomlTable form, String name) {
        return name.equals("audience") ? form.value(name) : quoted(Secrets.MASK);
    }

    private static Endpoint.Login aws(TomlTable aws) {
        return new Endpoint.Aws(
                REGION.get(aws),
                SERVICE.get(aws),
                ACCESS_KEY_ID.get(aws),
                SECRET_ACCESS_KEY.get(aws),
                SESSION_TOKEN.orNull(aws));
    }

    private static String awsName(TomlTable aws, String key) {
        if (!aws.text(key).matches("[\\w.-]+")) {
            throw aws.wrong(key, "must be a name such as eu-west-1 or s3");
        }
        return aws.text(key);
    }
}
