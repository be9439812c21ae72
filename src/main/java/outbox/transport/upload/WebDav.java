package outbox.transport.upload;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import outbox.body.Body;
import outbox.config.Endpoint;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/**
 * A PUT that makes the folders it lacks (RFC 4918, 9.3 and 9.7.1). It makes only folders below the kind's url, so a
 * mistake in that url is refused and not built.
 */
public final class WebDav {
    /** A larger body has its folders made first, since a server may read all of it before it refuses it. */
    private static final long CHEAP_TO_REPEAT = 256 << 10;

    private static final int NOT_FOUND = 404;
    private static final int ALREADY_THERE = 405;
    private static final int NO_PARENT = 409;
    /** What nginx answers to a PUT without its folder. */
    private static final int SERVER_ERROR = 500;

    private final Call call;
    private final Url base;
    private final Endpoint endpoint;
    private final Caller caller;

    public WebDav(Call call, Url base, Endpoint endpoint, Caller caller) {
        this.call = call;
        this.base = base;
        this.endpoint = endpoint;
        this.caller = caller;
    }

    public Answer send() throws NotSent {
        List<String> folders = folders();
        if (folders.isEmpty()) {
            return caller.call(call);
        }
        Body body = call.body();
        if (body != null && body.length() > CHEAP_TO_REPEAT && make(folders) instanceof Answer.None unreachable) {
            return unreachable;
        }
        Answer first = caller.call(call);
        if (!first.hasStatus(NO_PARENT, NOT_FOUND, SERVER_ERROR)) {
            return first;
        }
        Answer made = make(folders);
        if (made.success() != null) {
            return caller.call(call);
        }
        if (first.hasStatus(SERVER_ERROR)) {
            return first;
        }
        if (made.hasStatus(ALREADY_THERE)) {
            // Another lane may have made the folder since the PUT.
            return caller.call(call);
        }
        return isTemporary(made) ? made : first;
    }

    /** For the error of a PUT whose status is one that servers give for a missing folder; otherwise empty. */
    public static String advice(Request request, Answer reply) {
        boolean isUpload =
                request.endpoint().makesFolders() && request.content().method().equals("PUT");
        if (isUpload && reply.hasStatus(NO_PARENT, NOT_FOUND, SERVER_ERROR)) {
            return "(a folder may be missing: that of the kind's url must exist, and the server must allow MKCOL) ";
        }
        return "";
    }

    /** The paths of the folders between the kind's url and the file, outermost first. Each ends in a slash. */
    private List<String> folders() {
        String path = Url.withoutQuery(call.url().target());
        String basePath = Url.withoutQuery(base.target());
        String top = basePath.endsWith("/") ? basePath : basePath + "/";
        boolean isBelow = call.url().origin().equals(base.origin()) && path.startsWith(top) && !Url.hasDots(path);
        if (!call.method().equals("PUT") || !isBelow || call.options().has(Options.Name.TARGET)) {
            return List.of();
        }
        List<String> folders = new ArrayList<>();
        for (int slash = path.indexOf('/', top.length()); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            folders.add(path.substring(0, slash + 1));
        }
        return folders;
    }

    /** Climbs until a folder has its parent, and then makes those below it. Returns the last answer. */
    private Answer make(List<String> folders) throws NotSent {
        int depth = folders.size() - 1;
        Answer answer = makeFolder(folders.get(depth));
        while (depth > 0 && answer.hasStatus(NO_PARENT, NOT_FOUND)) {
            depth--;
            answer = makeFolder(folders.get(depth));
        }
        while (depth < folders.size() - 1 && (answer.success() != null || answer.hasStatus(ALREADY_THERE))) {
            depth++;
            answer = makeFolder(folders.get(depth));
        }
        return answer;
    }

    /** Without the slash at the end of {@code path}, nginx refuses and Apache may redirect. */
    private Answer makeFolder(String path) throws NotSent {
        String query = base.target().substring(Url.withoutQuery(base.target()).length());
        List<Header> headers = new ArrayList<>(call.headers());
        headers.removeIf(this::isOnlyForTheFile);
        Call.Terms terms = Call.Terms.own(
                call.terms().tls(), call.timeout(), call.options().without(Options.Name.CHUNKED));
        return caller.call(new Call("MKCOL", call.url().withTarget(path + query), headers, null, terms));
    }

    private boolean isOnlyForTheFile(Header header) {
        return header.describesBody()
                || header.is(endpoint.keyHeader())
                || header.is("Expect")
                || header.name().toLowerCase(Locale.ROOT).startsWith("if-");
    }

    /**
     * Whether a failure to make a folder is the server's or the link's, so that the PUT's 409 must not park the file.
     */
    private static boolean isTemporary(Answer answer) {
        if (!(answer instanceof Answer.Reply reply)) {
            return true;
        }
        return reply.status() >= 500 || reply.hasStatus(401, 403, 408, 423, 429);
    }
}
