package outbox.config.toml;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.config.ReplyRules;
import outbox.config.Upload;
import outbox.util.Failure;

/** The part of {@link KindReader} for the keys that say how to reach a kind's server. */
final class EndpointReader {
    private EndpointReader() {}

    /** {@code name} is empty for the defaults. */
    static Endpoint read(String name, TomlTable kind) {
        if (KindKeys.URL.isIn(kind) && KindKeys.EXEC.isIn(kind)) {
            throw conflict(kind, KindKeys.EXEC, KindKeys.URL);
        }
        if (KindKeys.UPLOAD.isIn(kind)) {
            checkUpload(kind);
        }
        Endpoint.KeyHeader key = new Endpoint.KeyHeader(KindKeys.KEY_HEADER.get(kind), KindKeys.KEY_QUOTED.get(kind));
        Endpoint.Address address = address(name, kind);
        Endpoint.Access access = access(kind, key.name());
        ReplyRules replies = replies(kind);
        return new Endpoint(address, access, key, transfer(kind), replies);
    }

    private static void checkUpload(TomlTable kind) {
        for (Key<?> other : List.of(KindKeys.EXEC, KindKeys.BATCH, KindKeys.SIGN)) {
            if (other.isIn(kind)) {
                throw conflict(kind, KindKeys.UPLOAD, other);
            }
        }
        if (KindKeys.URL.get(kind).size() > 1) {
            throw kind.wrong(
                    KindKeys.UPLOAD.name(),
                    "cannot go with several urls, since an upload must end where it began; give this kind one url");
        }
        if (KindKeys.GZIP.get(kind)) {
            throw conflict(kind, KindKeys.UPLOAD, KindKeys.GZIP);
        }
        if (!kind.table(KindKeys.RETRY_IF.name()).keys().isEmpty()) {
            throw kind.wrong(
                    KindKeys.UPLOAD.name(),
                    "cannot go with retry_if, since each match would send the whole file again; set retry_if = {} for this kind");
        }
    }

    private static Endpoint.Address address(String name, TomlTable kind) {
        String host = KindKeys.hasAddress(kind) ? "" : name.toLowerCase(Locale.ROOT);
        return new Endpoint.Address(KindKeys.URL.get(kind), host, KindKeys.EXEC.get(kind));
    }

    private static Endpoint.Access access(TomlTable kind, String keyHeader) {
        TomlTable headers = kind.table(KindKeys.HEADERS.name());
        for (String name : headers.keys()) {
            if (name.equalsIgnoreCase(keyHeader)) {
                throw headers.wrong(name, "carries each operation's own key; remove it");
            }
        }
        return new Endpoint.Access(
                KindKeys.HEADERS.get(kind), login(kind), KindKeys.SIGN.orNull(kind), KindKeys.TLS.get(kind));
    }

    private static Endpoint.@Nullable Login login(TomlTable kind) {
        Key<Endpoint.Login> given = null;
        for (Key<Endpoint.Login> login : KindKeys.LOGINS) {
            if (!login.isIn(kind)) {
                continue;
            }
            if (given != null) {
                throw conflict(kind, login, given);
            }
            given = login;
        }
        return given == null ? null : given.get(kind);
    }

    private static Endpoint.Transfer transfer(TomlTable kind) {
        boolean makesFolders = KindKeys.UPLOAD.orNull(kind) == KindKeys.UploadStyle.WEBDAV;
        return new Endpoint.Transfer(upload(kind), makesFolders, KindKeys.LIMIT_RATE.get(kind));
    }

    private static @Nullable Upload upload(TomlTable kind) {
        KindKeys.UploadStyle style = KindKeys.UPLOAD.orNull(kind);
        if (style == null || style == KindKeys.UploadStyle.WEBDAV) {
            if (KindKeys.PIECE.isIn(kind)) {
                throw kind.wrong(KindKeys.PIECE.name(), "goes only with upload by tus or s3; remove it");
            }
            return null;
        }
        Upload.Protocol protocol = style == KindKeys.UploadStyle.TUS ? Upload.Protocol.TUS : Upload.Protocol.S3;
        Long piece = KindKeys.PIECE.orNull(kind);
        if (piece == null) {
            return Upload.of(protocol);
        }
        return kind.checked(KindKeys.PIECE.name(), piece, size -> Upload.of(protocol, size));
    }

    private static ReplyRules replies(TomlTable kind) {
        return new ReplyRules(
                KindKeys.STATUSES.get(kind),
                KindKeys.EXPECT.orNull(kind),
                KindKeys.RETRY_IF.get(kind),
                KindKeys.PORTAL_CHECK.get(kind));
    }

    private static Failure conflict(TomlTable kind, Key<?> key, Key<?> other) {
        return kind.wrong(key.name(), "cannot go with " + other.name() + "; remove one of them");
    }
}
