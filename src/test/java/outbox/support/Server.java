package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import outbox.body.Body;

/** A scriptable HTTP server on loopback. It works on raw sockets, so that it can misbehave in any way. */
public final class Server implements AutoCloseable {
    /** A request as it arrived, its headers by lower-cased name. */
    public record Seen(String method, String target, Map<String, String> headers, Body body, long nanos) {
        public String header(String name) {
            return headers.get(name.toLowerCase(Locale.ROOT));
        }

        public String key() {
            return header("Idempotency-Key");
        }

        public String text() {
            return new String(body.bytes(), UTF_8);
        }
    }

    public interface Reply {
        /** Says whether the connection stays open. */
        boolean write(OutputStream out) throws IOException;
    }

    public static final Reply OK = status(200);
    public static final Reply DROP = out -> false;
    public static final Reply PAGE =
            reply(200, "<!DOCTYPE html><html><body>Please sign in</body></html>", "Content-Type: text/html");

    /** Never answers. */
    public static final Reply HANG = out -> {
        pause(Duration.ofSeconds(60));
        return false;
    };

    private final List<Seen> seen = Collections.synchronizedList(new ArrayList<>());
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final AtomicInteger accepted = new AtomicInteger();
    private final InetSocketAddress address;
    private final Socket reservation;
    private volatile Function<Seen, Reply> answer = request -> OK;
    private volatile UnaryOperator<InputStream> link = in -> in;
    private volatile boolean recording = true;
    private ServerSocket listener;
    private String scheme = "http";

    /** Has its port, and refuses connections until it is started. */
    public Server() {
        this("127.0.0.1", 0);
    }

    public Server(String loopbackAddress, int port) {
        try {
            reservation = new Socket();
            reservation.setReuseAddress(true);
            reservation.bind(new InetSocketAddress(loopbackAddress, port));
            address = (InetSocketAddress) reservation.getLocalSocketAddress();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Reply status(int status) {
        return reply(status, "");
    }

    public static Reply reply(int status, String body, String... headers) {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Status\r\n");
        for (String header : headers) {
            head.append(header).append("\r\n");
        }
        byte[] bytes = (head + "Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body).getBytes(UTF_8);
        return out -> {
            out.write(bytes);
            return true;
        };
    }

    public static Reply after(Duration delay, Reply reply) {
        return out -> {
            pause(delay);
            return reply.write(out);
        };
    }

    public static void pause(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public Server answer(Function<Seen, Reply> next) {
        answer = next;
        return this;
    }

    /** These replies in order, and then the last for ever. */
    public Server inTurn(Reply... replies) {
        AtomicInteger next = new AtomicInteger();
        return answer(request -> replies[Math.min(next.getAndIncrement(), replies.length - 1)]);
    }

    /** Reads requests through {@code slowLink}. */
    public Server through(UnaryOperator<InputStream> slowLink) {
        link = slowLink;
        return this;
    }

    /** For runs too long to keep every request. */
    public Server forgetful() {
        recording = false;
        return this;
    }

    public Server start() {
        return start(null, false);
    }

    public Server start(SSLContext tls, boolean needsCertificate) {
        try {
            reservation.close();
            listener = tls == null
                    ? new ServerSocket()
                    : tls.getServerSocketFactory().createServerSocket();
            if (listener instanceof SSLServerSocket secure) {
                secure.setNeedClientAuth(needsCertificate);
                scheme = "https";
            }
            listener.setReuseAddress(true);
            listener.setReceiveBufferSize(1 << 17);
            listener.bind(address, 256);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        background(this::accept);
        return this;
    }

    public int port() {
        return address.getPort();
    }

    public String url() {
        return scheme + "://" + address.getHostString() + ":" + port();
    }

    public List<Seen> requests() {
        return List.copyOf(seen);
    }

    /** Without the GETs that check for a portal. */
    public List<Seen> writes() {
        return requests().stream()
                .filter(request -> !request.method.equals("GET"))
                .toList();
    }

    public List<String> bodies() {
        return writes().stream().map(Seen::text).toList();
    }

    public List<String> keys() {
        return writes().stream().map(Seen::key).toList();
    }

    public int connectionsAccepted() {
        return accepted.get();
    }

    public void closeConnections() {
        try {
            for (Socket connection : connections) {
                connection.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            reservation.close();
            if (listener != null) {
                listener.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        closeConnections();
    }

    public static void background(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    private void accept() {
        try {
            while (true) {
                Socket connection = listener.accept();
                accepted.incrementAndGet();
                connections.add(connection);
                background(() -> serve(connection));
            }
        } catch (IOException closed) {
            // The server was stopped.
        }
    }

    private void serve(Socket connection) {
        try (connection) {
            connection.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(link.apply(connection.getInputStream()));
            boolean open = true;
            while (open) {
                Seen request = read(in, connection.getOutputStream());
                if (recording) {
                    seen.add(request);
                }
                open = answer.apply(request).write(connection.getOutputStream());
            }
        } catch (IOException gone) {
            // A client that hangs up is no news, and half a request is no request.
        } finally {
            connections.remove(connection);
        }
    }

    private static Seen read(InputStream in, OutputStream out) throws IOException {
        String[] start = line(in).split(" ", -1);
        if (start.length != 3) {
            throw new IOException("not HTTP");
        }
        Map<String, String> headers = new TreeMap<>();
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] parts = line.split(":", 2);
            headers.merge(parts[0].toLowerCase(Locale.ROOT), parts[1].strip(), (a, b) -> a + ", " + b);
        }
        if (headers.remove("expect") != null) {
            out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
        }
        List<Body> pieces = new ArrayList<>();
        boolean chunked = headers.containsKey("transfer-encoding");
        byte[] piece;
        do {
            piece = new byte
                    [chunked
                            ? Integer.parseInt(line(in), 16)
                            : Integer.parseInt(headers.getOrDefault("content-length", "0"))];
            new DataInputStream(in).readFully(piece);
            pieces.add(Body.of(piece));
        } while (chunked && line(in).isEmpty() && piece.length > 0);
        return new Seen(start[0], start[1], headers, Body.join(pieces), System.nanoTime());
    }

    private static String line(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            // 22 opens a TLS handshake.
            if (next < 0 || next == 22) {
                throw new EOFException();
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }
}
