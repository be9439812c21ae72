package outbox.intake.socket;

import java.net.URI;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpRequestFactory;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/** Keeps a request's target as it came. HttpCore would read it as a URI, and take the "a" of "//a/b" for a host. */
final class RequestHead extends BasicClassicHttpRequest {
    private static final long serialVersionUID = 1L;

    private static final Pattern ORIGIN = Pattern.compile("^[a-zA-Z][a-zA-Z0-9+.-]*://[^/?#]*/?");

    static final class Factory implements HttpRequestFactory<ClassicHttpRequest> {
        @Override
        public ClassicHttpRequest newHttpRequest(String method, String target) {
            return new RequestHead(method, target);
        }

        @Override
        public ClassicHttpRequest newHttpRequest(String method, URI target) {
            return new RequestHead(method, target.toString());
        }
    }

    private final String target;

    private RequestHead(String method, String target) {
        super(method, (String) null);
        this.target = target;
    }

    /** With the query. Of a whole URL the origin counts for nothing. */
    @Override
    public String getPath() {
        return ORIGIN.matcher(target).replaceFirst("/");
    }
}
