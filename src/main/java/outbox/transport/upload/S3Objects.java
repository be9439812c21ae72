package outbox.transport.upload;

import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.request.Header;
import outbox.request.MediaTypes;
import outbox.request.Presigned;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Call;

/** What a PUT to S3 says beyond its bytes: the object's type, and a checksum, which Object Lock demands. */
public final class S3Objects {
    /** The headers that hold a checksum. Those left out only say which sort is wanted. */
    private static final Pattern CHECKSUM = Pattern.compile("(?i)content-md5|x-amz-checksum-(?!algorithm|type|mode).*");

    private S3Objects() {}

    /** Any call but the PUT of an object is returned as it is. */
    public static Call describe(Call call, Request request) throws NotSent {
        if (!request.goesToS3() || !call.method().equals("PUT") || call.body() == null) {
            return call;
        }
        // One more header could break a signature that outbox did not make.
        if (Presigned.isSigned(request.content())) {
            return call;
        }
        if (Presigned.isUrl(call.url().target())) {
            if (Uploads.takes(request) || !request.content().url().isEmpty()) {
                throw new NotSent("the kind's url is presigned, so it can take neither a name nor parts;"
                        + " give a presigned URL with each operation instead");
            }
            return call;
        }
        Call typed = withType(call, request);
        return Uploads.takes(request) ? typed : withChecksum(typed);
    }

    /** Content-MD5 is the one checksum that every S3 takes, and that the creation of an upload need not announce. */
    static Call withChecksum(Call call) {
        if (call.headers().stream()
                .anyMatch(header -> CHECKSUM.matcher(header.name()).matches())) {
            return call;
        }
        Body body = requireNonNull(call.body());
        MessageDigest md5 = md5();
        body.scan(md5::update);
        return call.with(List.of(Header.of("Content-MD5", Base64.getEncoder().encodeToString(md5.digest()))));
    }

    static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this Java has no MD5", e);
        }
    }

    private static Call withType(Call call, Request request) {
        // With a query, such as ?tagging, the body is not the object.
        if (isTypeChosen(call, request) || request.content().url().contains("?")) {
            return call;
        }
        return MediaTypes.ofName(Url.decode(Url.withoutQuery(call.url().target())))
                .map(type -> call.with(List.of(Header.implied(Header.CONTENT_TYPE, type))))
                .orElse(call);
    }

    /** The form's type that {@code --data-binary} brings along is nobody's choice. */
    private static boolean isTypeChosen(Call call, Request request) {
        Header stored = request.content().headers().find(Header.CONTENT_TYPE);
        if (stored != null && !stored.implied()) {
            return true;
        }
        String type = call.header(Header.CONTENT_TYPE);
        return !type.isEmpty() && !type.equals(Header.FORM);
    }
}
