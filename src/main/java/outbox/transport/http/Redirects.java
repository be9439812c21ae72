package outbox.transport.http;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.config.Endpoint;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;
import outbox.util.Failure;

/** A call, followed as far as its {@code -L} allows. */
final class Redirects {
    private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);

    private final Call first;
    private final Answer firstAnswer;
    private Call last;
    private Answer answer;
    private int count;

    /** The status that turned the request into a GET; null if none did. */
    private @Nullable Integer turnedBy;

    /** Some redirect changed the path, as a portal's does and a move to another host does not. */
    private boolean leftPath;

    /** A 302 has led the request somewhere else, which is how a login begins. */
    private boolean diverted;

    /** With none followed so far. */
    Redirects(Call first, Answer answer) {
        this.first = first;
        this.answer = answer;
        firstAnswer = answer;
        last = first;
    }

    /** Null unless the reply is a redirect to an HTTP URL. */
    static @Nullable Url location(Answer.Reply reply, Url from) {
        if (!STATUSES.contains(reply.status()) || reply.header("location").isEmpty()) {
            return null;
        }
        try {
            return from.resolve(reply.header("location"));
        } catch (Failure notHttp) {
            return null;
        }
    }

    /** Whether it leads from http:// to https:// on the same host. */
    static boolean upgrades(Answer.Reply reply, Url from) {
        Url location = location(reply, from);
        return location != null
                && location.secure()
                && !from.secure()
                && location.host().equals(from.host());
    }

    void follow(Endpoint endpoint, Caller wire) throws NotSent {
        long most = first.options().number(Options.Name.FOLLOW);
        while (count < most && answer instanceof Answer.Reply reply) {
            Url url = location(reply, last.url());
            if (url == null) {
                return;
            }
            boolean keeps = keepsMethod(reply);
            if (!keeps) {
                turnedBy = reply.status();
            }
            leftPath |= !url.target().equals(first.url().target());
            diverted |= reply.status() == 302 && (leftPath || !keeps);
            last = next(last, reply, url, keeps, endpoint);
            answer = wire.call(last);
            count++;
        }
    }

    /** The call that brought {@link #answer}. */
    Call last() {
        return last;
    }

    Answer answer() {
        return answer;
    }

    boolean wereFollowed() {
        return count > 0;
    }

    /** The type of the first reply, if that was a redirect; otherwise empty. */
    String firstType() {
        Url location = firstAnswer instanceof Answer.Reply reply ? location(reply, first.url()) : null;
        return location == null ? "" : Likeness.type(location);
    }

    /** If they ended as those of a portal might, the likenesses of the first reply and of any page at the end. */
    List<String> suspects() {
        if (!leftPath || !(firstAnswer instanceof Answer.Reply firstReply)) {
            return List.of();
        }
        String start = Likeness.of(firstReply, first.url());
        if (answer instanceof Answer.Reply reply && Page.isPage(reply)) {
            return Stream.concat(Stream.of(start), Likeness.all(reply, last.url()).stream())
                    .toList();
        }
        return turnedBy != null && answer.success() == null ? List.of(start) : List.of();
    }

    /** What the outcome of the last call means for the operation. Once it has become a GET, it is never sent again. */
    Outcome judge(Outcome ofLast) {
        if (mayBeALogin()) {
            return unsure(
                    ofLast,
                    302,
                    "302 led to a page, which may be a login: "
                            + Secrets.maskUrl(last.url().text()));
        }
        boolean isFinal = ofLast.type() == Outcome.Type.DONE
                || (answer.success() != null && ofLast.type() == Outcome.Type.REJECTED);
        if (turnedBy == null || isFinal) {
            return ofLast;
        }
        String detail = turnedBy + ", and then " + ofLast.detail();
        // 303 says that the work is done, and only its result is hard to fetch.
        return turnedBy == 303
                ? restated(ofLast, Outcome.Type.DONE, turnedBy, detail, List.of())
                : unsure(ofLast, turnedBy, detail);
    }

    private boolean mayBeALogin() {
        boolean confirmed = turnedBy != null && turnedBy == 303;
        boolean taken = turnedBy != null || answer.success() != null;
        return diverted
                && taken
                && !confirmed
                && !reads(first)
                && answer instanceof Answer.Reply reply
                && Page.isPage(reply);
    }

    /** As in curl, a 302 turns only a POST into a GET, and a 303 turns any request. */
    private boolean keepsMethod(Answer.Reply reply) {

        String asked = requireNonNullElse(first.options().get(Options.Name.KEEP_METHOD), "");
        if (reads(last) || upgrades(reply, last.url()) || asked.contains(String.valueOf(reply.status()))) {
            return true;
        }
        return reply.status() == 302 ? !last.method().equals("POST") : reply.status() != 303;
    }

    private static boolean reads(Call call) {
        return List.of("GET", "HEAD").contains(call.method()) && call.body() == null;
    }

    private static Outcome unsure(Outcome ofLast, int status, String detail) {
        return restated(
                ofLast, Outcome.Type.REJECTED, status, detail, List.of(Outcome.Mark.UNSURE, Outcome.Mark.UNANSWERED));
    }

    private static Outcome restated(
            Outcome ofLast, Outcome.Type type, int status, String detail, List<Outcome.Mark> added) {
        Set<Outcome.Mark> marks = EnumSet.noneOf(Outcome.Mark.class);
        marks.addAll(added);
        if (ofLast.is(Outcome.Mark.CUT)) {
            marks.add(Outcome.Mark.CUT);
        }
        return Outcome.of(type, detail, marks)
                .withStatus(requireNonNullElse(ofLast.status(), status))
                .keeping(ofLast.kept());
    }

    private static Call next(Call call, Answer.Reply reply, Url url, boolean keeps, Endpoint endpoint) {
        boolean away = !url.origin().equals(call.url().origin());
        List<Header> headers = new ArrayList<>();
        for (Header header : call.headers()) {
            if (keeps
                    || !(header.is(endpoint.keyHeader())
                            || header.name().toLowerCase(Locale.ROOT).matches("content-.*|webhook-.*|expect"))) {
                headers.add(header);
            }
        }
        Options options = call.options();
        if (options.has(Options.Name.AUTO_REFERER)) {
            headers.removeIf(header -> header.is("Referer"));
            headers.add(Header.of(
                    "Referer", call.url().origin() + (away ? "/" : call.url().target())));
        }
        if (options.has(Options.Name.COOKIES) && !away) {
            addCookies(reply, headers);
        }
        Call.Terms terms = call.terms().afterRedirect(reply.head());
        Call next = keeps
                ? new Call(call.method(), url, headers, call.body(), terms)
                : new Call("GET", url, headers, null, terms);
        return away ? next.abroad(endpoint) : next;
    }

    private static void addCookies(Answer.Reply reply, List<Header> headers) {
        Map<String, String> cookies = new LinkedHashMap<>();
        Stream<String> held = headers.stream()
                .filter(header -> header.is("Cookie"))
                .flatMap(header -> Stream.of(header.value().split(";", -1)));
        Stream<String> set = RawReply.ofHead(reply.head()).headers().getOrDefault("set-cookie", List.of()).stream()
                .map(cookie -> cookie.split(";", 2)[0]);
        Stream.concat(held, set)
                .filter(pair -> pair.contains("=") && Header.isSendable(pair))
                .forEach(pair -> cookies.put(pair.split("=", 2)[0].strip(), pair.strip()));
        headers.removeIf(header -> header.is("Cookie"));
        if (!cookies.isEmpty()) {
            headers.add(Header.of("Cookie", String.join("; ", cookies.values())));
        }
    }
}
