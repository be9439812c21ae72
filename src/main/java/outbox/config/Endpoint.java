package outbox.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.request.Url;

/** How a kind's requests are sent, and how its replies are read. */
public record Endpoint(Address address, Access access, KeyHeader key, Transfer transfer, ReplyRules replies) {
    public static final Endpoint DEFAULT =
            new Endpoint(Address.NONE, Access.NONE, KeyHeader.DEFAULT, Transfer.DEFAULT, ReplyRules.DEFAULT);

    /**
     * Where operations go.
     *
     * @param urls in the order in which they are tried
     * @param host the name of a kind that has neither a url nor a command, in lower case; otherwise empty
     * @param exec the command that takes the place of HTTP; empty for none
     */
    public record Address(List<SecretSource> urls, String host, List<String> exec) {
        public static final Address NONE = new Address(List.of(), "", List.of());
    }

    /** What each request shows to the server in order to be let in. */
    public record Access(
            Map<String, SecretSource> headers,
            @Nullable Login login,
            @Nullable SecretSource sign,
            Tls tls) {
        public static final Access NONE = new Access(Map.of(), null, null, Tls.SYSTEM);
    }

    /** The header that carries an operation's key. */
    public record KeyHeader(String name, boolean quoted) {
        public static final KeyHeader DEFAULT = new KeyHeader(Header.KEY, false);
    }

    /**
     * How bodies cross the wire.
     *
     * @param upload the protocol for sending in pieces, if any
     * @param makesFolders the server speaks WebDAV, and a PUT gets the folders that it lacks
     * @param bytesPerSecond for all of the kind's lanes together; zero for no limit
     */
    public record Transfer(@Nullable Upload upload, boolean makesFolders, long bytesPerSecond) {
        public static final Transfer DEFAULT = new Transfer(null, 0);

        public Transfer(@Nullable Upload upload, long bytesPerSecond) {
            this(upload, false, bytesPerSecond);
        }
    }

    public sealed interface Login {}

    public record Bearer(SecretSource token) implements Login {}

    public record Basic(SecretSource user, SecretSource password) implements Login {}

    /**
     * The client credentials grant.
     *
     * @param inForm the client signs in with fields of the form, and not with Basic
     * @param params further fields of the form
     */
    public record OAuth2(
            SecretSource tokenUrl,
            SecretSource clientId,
            SecretSource clientSecret,
            boolean inForm,
            Map<String, String> params)
            implements Login {}

    public record Aws(
            String region,
            String service,
            SecretSource keyId,
            SecretSource secret,
            @Nullable SecretSource token) implements Login {}

    public record Tls(
            @Nullable Path ca,
            @Nullable Path cert,
            @Nullable Path key) {
        public static final Tls SYSTEM = new Tls(null, null, null);

        public Tls withoutCertificate() {
            return new Tls(ca, null, null);
        }
    }

    public List<SecretSource> urls() {
        return address.urls();
    }

    /** The first of {@link #urls}. */
    public @Nullable SecretSource url() {
        return urls().isEmpty() ? null : urls().get(0);
    }

    /** The origins of the urls that the config spells out. The others are known only when sending. */
    public List<String> plainOrigins() {
        List<String> origins = new ArrayList<>();
        for (SecretSource url : urls()) {
            if (url instanceof SecretSource.Literal literal) {
                origins.add(Url.originOf(literal.value()));
            }
        }
        return origins;
    }

    public String host() {
        return address.host();
    }

    public List<String> exec() {
        return address.exec();
    }

    public Map<String, SecretSource> headers() {
        return access.headers();
    }

    public @Nullable Login login() {
        return access.login();
    }

    public @Nullable SecretSource sign() {
        return access.sign();
    }

    public Tls tls() {
        return access.tls();
    }

    public String keyHeader() {
        return key.name();
    }

    public boolean keyQuoted() {
        return key.quoted();
    }

    public @Nullable Upload upload() {
        return transfer.upload();
    }

    public boolean makesFolders() {
        return transfer.makesFolders();
    }

    public long bytesPerSecond() {
        return transfer.bytesPerSecond();
    }

    /** Whether an operation without an absolute URL has somewhere to go. */
    public boolean hasAddress() {
        return url() != null || !exec().isEmpty();
    }

    public Endpoint at(SecretSource url) {
        return new Endpoint(new Address(List.of(url), "", List.of()), access, key, transfer, replies);
    }

    public Endpoint running(List<String> command) {
        return new Endpoint(new Address(List.of(), "", command), access, key, transfer, replies);
    }

    public Endpoint with(Transfer other) {
        return new Endpoint(address, access, key, other, replies);
    }

    public Endpoint withoutPortalCheck() {
        return new Endpoint(address, access, key, transfer, replies.withoutPortalCheck());
    }

    public boolean uploadsBy(Upload.Protocol protocol) {
        Upload upload = upload();
        return upload != null && upload.protocol() == protocol;
    }

    public boolean isNamedFor(Url target) {
        return host().equals(target.authority()) || host().equals(target.host() + ":" + target.port());
    }

    public static boolean isSecretHeader(String name, SecretSource value) {
        return !(value instanceof SecretSource.Literal literal) || Secrets.isSecret(Header.of(name, literal.value()));
    }

    /** Every setting that may be read from a variable, a file or a command. */
    public List<SecretSource> sources() {
        List<@Nullable SecretSource> sources = new ArrayList<>(headers().values());
        sources.addAll(urls());
        sources.add(sign());
        if (login() instanceof Bearer bearer) {
            sources.add(bearer.token());
        } else if (login() instanceof Basic basic) {
            sources.add(basic.user());
            sources.add(basic.password());
        } else if (login() instanceof OAuth2 oauth) {
            sources.add(oauth.tokenUrl());
            sources.add(oauth.clientId());
            sources.add(oauth.clientSecret());
        } else if (login() instanceof Aws aws) {
            sources.add(aws.keyId());
            sources.add(aws.secret());
            sources.add(aws.token());
        }
        return sources.stream().filter(Objects::nonNull).toList();
    }

    public boolean hasCredentials() {
        for (Map.Entry<String, SecretSource> header : headers().entrySet()) {
            if (isSecretHeader(header.getKey(), header.getValue())) {
                return true;
            }
        }
        return login() != null || sign() != null;
    }
}
