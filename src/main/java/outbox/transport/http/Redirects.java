package outbox.transport.http;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Reply;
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

/**
 * A call, followed as far as its {@code -L} allows.
 *
 * @param last the call that brought {@code answer}
 * @param toGet the status that turned the request into a GET; zero if none did
 * @param moved every redirect kept the path, as a portal's does not
 */
record Redirects(Call last, Answer answer, int count, int toGet, boolean moved) {
    private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);

    static Redirects follow(Call first, Answer answer, Endpoint endpoint, Caller wire) throws NotSent {
        Redirects so = new Redirects(first, answer, 0, 0, true);
        while (so.answer instanceof Answer.Reply reply
                && so.count < first.options().number(Options.Name.FOLLOW)) {
            Url url = location(reply, so.last.url());
            if (url == null) {
                break;
            }
            String keeping = "301 307 308 " + first.options().get(Options.Name.KEEP_METHOD);
            boolean reads = List.of("GET", "HEAD").contains(so.last.method()) && so.last.body() == null;
            boolean upgrade = !so.last.url().secure() && Portal.upgrades(reply, so.last.url());
            boolean keeps = reads || upgrade || keeping.contains(String.valueOf(reply.status()));
            Call next = next(so.last, reply, url, keeps, endpoint);
            so = new Redirects(
                    next,
                    wire.call(next),
                    so.count + 1,
                    keeps ? so.toGet : reply.status(),
                    so.moved && url.target().equals(first.url().target()));
        }
        return so;
    }

    /** Whether they ended as those of a portal might. */
    boolean areSuspect() {
        return count > 0
                && !moved
                && (answer instanceof Answer.Reply reply
                        ? Portal.isPage(reply) || (toGet != 0 && !reply.isSuccess())
                        : toGet != 0);
    }

    /** What the outcome of the last call means for the operation. Once it has become a GET, it is never sent again. */
    Outcome judge(Outcome outcome, boolean hadBody) {
        boolean done = outcome.type() == Outcome.Type.DONE;
        boolean login = toGet == 302 && hadBody && answer instanceof Answer.Reply reply && Portal.isPage(reply);
        boolean unmet = answer instanceof Answer.Reply reply && reply.isSuccess() && !done;
        if (toGet == 0 || ((done || unmet) && !login)) {
            return outcome;
        }
        Set<Outcome.Mark> marks = EnumSet.of(Outcome.Mark.CUT);
        marks.retainAll(outcome.marks());
        // 303 says that the work is done, and only its result is hard to fetch.
        if (toGet != 303) {
            marks.addAll(List.of(Outcome.Mark.UNSURE, Outcome.Mark.UNANSWERED));
        }
        String detail = login
                ? "302 led to a page, which may be a login: "
                        + Secrets.maskUrl(last.url().text())
                : toGet + ", and then " + outcome.detail();
        return new Outcome(
                toGet == 303 ? Outcome.Type.DONE : Outcome.Type.REJECTED,
                requireNonNullElse(outcome.status(), toGet),
                detail,
                outcome.reply(),
                Duration.ZERO,
                marks);
    }

    private static @Nullable Url location(Answer.Reply reply, Url from) {
        try {
            return STATUSES.contains(reply.status())
                            && !reply.header("location").isEmpty()
                    ? from.resolve(reply.header("location"))
                    : null;
        } catch (Failure notHttp) {
            return null;
        }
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
        Options options = call.options().without(Options.Name.TARGET);
        if (options.has(Options.Name.AUTO_REFERER)) {
            headers.removeIf(header -> header.is("Referer"));
            headers.add(Header.of(
                    "Referer", call.url().origin() + (away ? "/" : call.url().target())));
        }
        if (options.has(Options.Name.COOKIES) && !away) {
            addCookies(reply, headers);
        }
        Call next = new Call(
                keeps ? call.method() : "GET",
                url,
                headers,
                keeps ? call.body() : null,
                call.tls(),
                call.timeout(),
                options,
                call.replyFiles().stream().map(file -> file.after(reply.head())).toList());
        return away ? next.abroad(endpoint) : next;
    }

    private static void addCookies(Answer.Reply reply, List<Header> headers) {
        Map<String, String> cookies = new LinkedHashMap<>();
        Stream<String> held = headers.stream()
                .filter(header -> header.is("Cookie"))
                .flatMap(header -> Stream.of(header.value().split(";", -1)));
        Stream<String> set = Reply.ofHead(reply.head()).headers().getOrDefault("set-cookie", List.of()).stream()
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
