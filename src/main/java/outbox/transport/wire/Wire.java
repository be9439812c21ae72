package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hc.client5.http.ClientProtocolException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.ReplyBuffer;
import outbox.util.Clock;

/** Makes one HTTP call, within its timeout. */
public final class Wire {
    private static final URI PLACEHOLDER = URI.create("/");
    /** As in curl, a larger body waits for the server's "100 Continue". */
    private static final int ASK_FIRST_BYTES = 1 << 20;

    private static final int PROGRESS_BYTES = 16 << 10;

    private final Proxies proxies;
    private final Clients clients;
    private final Watchdog watchdog = new Watchdog();

    public Wire(Map<String, String> environment, Clock clock) {
        proxies = new Proxies(environment);
        clients = new Clients(new TlsContexts(environment, clock), watchdog::isAborted);
    }

    public Answer call(Call call, Meter meter) throws NotSent {
        meter.takeThread();
        Url proxy = proxies.forUrl(call.url(), call.options());
        boolean secure = call.url().secure() || (proxy != null && proxy.secure());
        try (Clients.Client client = clients.take(call, secure)) {
            return call(call, proxy, client.http, meter);
        }
    }

    /** Ends the calls in progress and any later ones, and lets go of the thread and the connections. */
    public void abort() {
        watchdog.abort();
        clients.retireAll();
    }

    private Answer call(Call call, @Nullable Url proxy, CloseableHttpClient client, Meter meter) {
        boolean askFirst = call.body() != null
                && call.body().length() > ASK_FIRST_BYTES
                && !call.options().has(Options.Name.HTTP_1_0);
        while (true) {
            Exchange exchange = exchange(call, proxy, askFirst, meter);
            watchdog.watch(exchange);
            try {
                Answer answer = answer(
                        exchange, client.executeOpen(Clients.host(call.url()), exchange.request, exchange.context()));
                if (!(askFirst && answer instanceof Answer.Reply reply && reply.status() == 417)) {
                    return answer;
                }
                askFirst = false;
            } catch (Sender.Closed e) {
                // Nothing was sent, and that connection is gone from the pool.
            } catch (IOException e) {
                return new Answer.None(exchange.failed(e).withBodyBytes(exchange.bodyBytes()));
            } catch (IllegalStateException e) {
                // How the library reports some of its objections, and a cancel that lands between two of its steps.
                return new Answer.None(exchange.failed(new ClientProtocolException(e.getMessage(), e)));
            } finally {
                watchdog.release(exchange);
            }
        }
    }

    private static Exchange exchange(Call call, @Nullable Url proxy, boolean askFirst, Meter meter) {
        Url url = call.url();
        HttpUriRequestBase request = new HttpUriRequestBase(call.method(), PLACEHOLDER);
        request.setScheme(url.scheme());
        request.setAuthority(new URIAuthority(url.hostName(), url.authority().equals(url.host()) ? -1 : url.port()));
        request.setPath(url.target());
        boolean expectIsSwitchedOff = false;
        for (Header header : call.headers()) {
            request.addHeader(header.name(), new String(Text.bytes(header.value()), ISO_8859_1));
            expectIsSwitchedOff |= header.value().isEmpty() && header.implied() && header.is("Expect");
        }
        if (expectIsSwitchedOff) {
            request.removeHeaders("Expect");
        } else if (askFirst && !request.containsHeader("Expect")) {
            request.addHeader("Expect", "100-continue");
        }
        Exchange exchange = new Exchange(call, proxy, request, meter);
        Body body = call.body();
        if (body != null) {
            request.setEntity(new EntityTemplate(
                    call.options().has(Options.Name.CHUNKED) ? -1 : body.length(),
                    null,
                    null,
                    out -> body.writeTo(reportingProgress(out, exchange))));
        }
        return exchange;
    }

    private static OutputStream reportingProgress(OutputStream wire, Exchange exchange) {
        return new FilterOutputStream(wire) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                int block = exchange.blockBytes(PROGRESS_BYTES);
                for (int done = 0; done < length; done += block) {
                    out.write(bytes, offset + done, Math.min(block, length - done));
                    if (exchange.isPaced()) {
                        out.flush();
                    }
                    exchange.sent(Math.min(block, length - done));
                }
            }
        };
    }

    private static Answer answer(Exchange exchange, ClassicHttpResponse response) {
        Answer.Reply reply = read(exchange, response);
        Url proxy = exchange.proxy;
        // A reply before we sent anything is the proxy's refusal to open a tunnel. Its 413 is about the operation.
        if (proxy != null
                && (exchange.phase() == Exchange.Phase.CONNECTING
                        || (!exchange.call.url().secure() && reply.status() != 413 && Proxies.isOwnReply(reply)))) {
            String detail = "the proxy " + proxy.authority() + " answered " + reply.status() + " " + reply.phrase();
            boolean passedOn =
                    exchange.phase() != Exchange.Phase.CONNECTING && (reply.status() == 502 || reply.status() == 504);
            Outcome outcome = passedOn
                    ? Outcome.of(Outcome.Type.UNAVAILABLE, detail, Outcome.Mark.SILENT, Outcome.Mark.UNANSWERED)
                    : Outcome.unreachable(detail);
            return new Answer.None(outcome.because(Cause.PROXY));
        }
        return reply;
    }

    /** Once the status is here it stands, whatever becomes of the body. */
    private static Answer.Reply read(Exchange exchange, ClassicHttpResponse response) {
        Map<String, String> headers = new HashMap<>();
        String head = "";
        for (NameValuePair header : response.getHeaders()) {
            if (header.getName().equals(ReplyParser.HEAD)) {
                head = header.getValue();
            } else {
                headers.putIfAbsent(header.getName().toLowerCase(Locale.ROOT), textOf(header.getValue()));
            }
        }
        ReplyBuffer body = new ReplyBuffer(
                exchange.call.terms().replySinks(),
                exchange.call.terms().replySinks().isEmpty() ? "" : exchange.facts(),
                head,
                exchange.call.terms().replyBytes());
        boolean whole = false;
        try (response;
                body) {
            try {
                whole = copy(response.getEntity(), body, exchange) && !response.containsHeader(ReplyParser.BROKEN);
            } finally {
                // Closing would otherwise read the rest, which may have no end.
                if (!whole) {
                    exchange.request.cancel();
                }
            }
        } catch (IOException e) {
            // What arrived is kept, and marked as not whole.
        }
        return new Answer.Reply(
                response.getCode(),
                new String(requireNonNullElse(response.getReasonPhrase(), "").getBytes(ISO_8859_1), UTF_8),
                headers,
                head,
                Payload.of(body, headers.getOrDefault("content-encoding", ""), whole),
                exchange.bodyBytes());
    }

    /** The library gives a character for each byte, which is right as it is for ASCII. */
    private static String textOf(String value) {
        boolean ascii = value.getBytes(UTF_8).length == value.length();
        return ascii ? value : Text.of(value.getBytes(ISO_8859_1));
    }

    private static boolean copy(@Nullable HttpEntity entity, ReplyBuffer body, Exchange exchange) throws IOException {
        if (entity == null) {
            return true;
        }
        InputStream in = entity.getContent();
        byte[] buffer =
                new byte[entity.getContentLength() < 0 ? 8192 : (int) Math.min(entity.getContentLength(), 65535) + 1];
        for (int count, fresh = 0; (count = in.read(buffer)) >= 0; ) {
            if (!body.add(buffer, count)) {
                return false;
            }
            exchange.pace(count);
            // A long reply that keeps coming is not cut off, and one that drips is.
            fresh += count;
            if (fresh >= PROGRESS_BYTES) {
                fresh = 0;
                exchange.advance(Exchange.Phase.WAITING);
            }
        }
        return true;
    }
}
