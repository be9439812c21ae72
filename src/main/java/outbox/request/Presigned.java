package outbox.request;

import java.util.regex.Pattern;

/** Requests that somebody else has signed for S3 or its like. The signature fits one request, and cannot be renewed. */
public final class Presigned {
    /** Version 4 of AWS and of Google, and the older form that S3 and CloudFront still take. */
    private static final Pattern SIGNATURE = Pattern.compile("[?&](?:(?i:x-(?:amz|goog)-signature)|Signature)=");

    private Presigned() {}

    public static boolean isUrl(String url) {
        return SIGNATURE.matcher(url).find();
    }

    /** Whether the signature is stored with the request, in its URL or in a header. */
    public static boolean isSigned(Content content) {
        Header authorization = content.headers().find(Header.AUTHORIZATION);
        return isUrl(content.url())
                || (authorization != null && authorization.value().startsWith("AWS"));
    }
}
