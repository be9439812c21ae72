package outbox.request;

import java.util.regex.Pattern;

/** Requests that somebody else has signed for S3 or its like. The signature fits one request, and cannot be renewed. */
public final class Presigned {
    /** Version 4 of AWS and of Google. */
    private static final Pattern SIGNATURE = Pattern.compile("(?i)[?&]x-(?:amz|goog)-signature=");

    /**
     * The older form, which S3 and CloudFront still take. Any API may use this name, so it counts only with a signer.
     */
    private static final Pattern OLD_SIGNATURE = Pattern.compile("[?&]Signature=");

    private static final Pattern OLD_SIGNER = Pattern.compile("[?&](?:\\w*AccessKeyId|GoogleAccessId|Key-Pair-Id)=");

    private Presigned() {}

    public static boolean isUrl(String url) {
        return SIGNATURE.matcher(url).find()
                || (OLD_SIGNATURE.matcher(url).find() && OLD_SIGNER.matcher(url).find());
    }

    /** Whether the signature is stored with the request, in its URL or in a header. */
    public static boolean isSigned(Content content) {
        Header authorization = content.headers().find(Header.AUTHORIZATION);
        return isUrl(content.url())
                || (authorization != null && authorization.value().startsWith("AWS"));
    }
}
