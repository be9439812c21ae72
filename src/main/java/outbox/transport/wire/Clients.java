package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.charset.CodingErrorAction;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.CharCodingConfig;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.HttpMessageParser;
import org.apache.hc.core5.http.io.HttpMessageParserFactory;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.util.Limits;

/** HTTP clients that do nothing by themselves: one for each way of connecting. */
final class Clients {

    private static final int CONNECTIONS = 256;
    private static final int MOST_CLIENTS = 32;

    static final RequestConfig REQUESTS = RequestConfig.custom()
            .setAuthenticationEnabled(false)
            .setProtocolUpgradeEnabled(false)
            // A NAT forgets an idle connection without telling either end.
            .setConnectionKeepAlive(TimeValue.ofSeconds(20))
            .build();

    /** One client and its connections. Each call that takes it closes it once. */
    final class Client implements AutoCloseable {
        final CloseableHttpClient http;
        private final PoolingHttpClientConnectionManager pool;
        private final String tlsVersion;

        // Both guarded by the enclosing object.
        private int calls;
        private boolean retired;

        private Client(PoolingHttpClientConnectionManager pool, String tlsVersion) {
            this.pool = pool;
            this.tlsVersion = tlsVersion;
            http = client(pool);
        }

        @Override
        public void close() {
            synchronized (Clients.this) {
                calls--;
                hangUpIfDone();
            }
        }

        /** The calls in progress may finish first. */
        private void retire() {
            retired = true;
            hangUpIfDone();
        }

        private void hangUpIfDone() {
            if (retired && calls == 0) {
                pool.close();
            }
        }
    }

    private final TlsContexts contexts;
    private final BooleanSupplier aborted;
    private final Map<String, Client> clients = new HashMap<>();

    Clients(TlsContexts contexts, BooleanSupplier aborted) {
        this.contexts = contexts;
        this.aborted = aborted;
    }

    synchronized Client take(Call call, boolean secure) throws NotSent {
        Endpoint.Tls tls = call.terms().tls();
        Options options = call.options();
        String name = call.connectTimeout().toMillis() + " " + options.identity()
                + (secure ? " " + tls.ca() + " " + tls.cert() + " " + tls.key() : "");
        String tlsVersion = secure ? contexts.version(tls, options) : "";
        Client client = clients.get(name);
        if (client != null && !client.tlsVersion.equals(tlsVersion)) {
            // Its connections and TLS sessions rest on certificates that may no longer be trusted.
            clients.remove(name);
            client.retire();
            client = null;
        }
        if (client == null) {
            if (clients.size() >= MOST_CLIENTS) {
                retireAll();
            }
            TlsSocketStrategy strategy = secure ? new Handshake(contexts.of(tls, options), options) : null;
            client = new Client(pool(strategy, call), tlsVersion);
            clients.put(name, client);
        }
        client.calls++;
        return client;
    }

    /** Closes every connection, as soon as no call is using its client. */
    synchronized void retireAll() {
        for (Client client : clients.values()) {
            client.retire();
        }
        clients.clear();
    }

    static HttpHost host(Url url) {
        return new HttpHost(url.scheme(), url.hostName(), url.port());
    }

    private static CloseableHttpClient client(PoolingHttpClientConnectionManager pool) {
        return HttpClients.custom()
                .setConnectionManager(pool)
                .setRequestExecutor(new Sender())
                .setRoutePlanner(Clients::route)
                .setDefaultRequestConfig(REQUESTS)
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .disableAuthCaching()
                .disableConnectionState()
                .disableDefaultUserAgent()
                .build();
    }

    private static HttpRoute route(HttpHost target, HttpContext context) {
        Exchange exchange = Exchange.in(context);
        boolean secure = exchange.call.url().secure();
        return exchange.proxy == null
                ? new HttpRoute(target, null, secure)
                : new HttpRoute(target, null, host(exchange.proxy), secure);
    }

    private PoolingHttpClientConnectionManager pool(@Nullable TlsSocketStrategy tls, Call call) {
        DefaultHttpClientConnectionOperator operator =
                new DefaultHttpClientConnectionOperator(
                        unused -> Meter.socket(),
                        null,
                        new Resolver(call, aborted),
                        scheme -> scheme.equals("https") ? tls : null) {
                    @Override
                    protected void onBeforeSocketConnect(HttpContext context, HttpHost host) {
                        Exchange.in(context).advance(Exchange.Phase.CONNECTING);
                    }
                };
        ManagedHttpClientConnectionFactory connections = ManagedHttpClientConnectionFactory.builder()
                .http1Config(Http1Config.custom()
                        .setMaxLineLength(Limits.HEADER_BYTES)
                        .build())
                .responseParserFactory(new HttpMessageParserFactory<>() {
                    @Override
                    @SuppressWarnings("deprecation") // the one method that it must have
                    public HttpMessageParser<ClassicHttpResponse> create(Http1Config unused) {
                        return new ReplyParser();
                    }
                })
                .charCodingConfig(CharCodingConfig.custom()
                        .setCharset(ISO_8859_1)
                        .setMalformedInputAction(CodingErrorAction.REPLACE)
                        .build())
                .build();
        PoolingHttpClientConnectionManager pool = new PoolingHttpClientConnectionManager(
                operator, PoolConcurrencyPolicy.STRICT, PoolReusePolicy.LIFO, null, connections);
        pool.setMaxTotal(CONNECTIONS);
        pool.setDefaultMaxPerRoute(CONNECTIONS);
        pool.setDefaultSocketConfig(SocketConfig.custom()
                .setSndBufSize(SendQueue.bufferBytes())
                .setSoTimeout(Timeout.DISABLED)
                .build());
        pool.setDefaultConnectionConfig(ConnectionConfig.custom()
                .setConnectTimeout(
                        Timeout.ofMilliseconds(Math.min(call.connectTimeout().toMillis(), Integer.MAX_VALUE)))
                .setValidateAfterInactivity(TimeValue.ofMilliseconds(25))
                .setTimeToLive(TimeValue.ofMinutes(1))
                .build());
        return pool;
    }
}
