package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;

/** The least that a durable lane must do for each operation: sync one page, and make one request. */
final class Limit {
    private static final int PAGE_BYTES = 4096;

    /** As many as SQLite's WAL holds before it starts again. */
    private static final int PAGES = 1000;

    private static final int WARM_UP = 2000;
    private static final int END_OF_HEAD = 0x0d0a0d0a;

    private final Workbench bench;

    Limit(Workbench bench) {
        this.bench = bench;
    }

    /** Operations a second, in this JVM once it is warm. */
    double rate(int count) throws IOException {
        run(WARM_UP);
        long before = bench.nginx.requests();
        double seconds = run(count);
        if (bench.nginx.requests() - before != count) {
            throw new AssertionError("the server did not get " + count + " requests");
        }
        return count / seconds;
    }

    private double run(int count) throws IOException {
        URI server = URI.create(bench.nginx.url());
        byte[] request = request(server);
        ByteBuffer page = ByteBuffer.allocateDirect(PAGE_BYTES);
        try (FileChannel wal = FileChannel.open(
                        bench.directory.resolve("limit"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                Socket socket = new Socket(server.getHost(), server.getPort())) {
            // Written out first, so that no later sync has a size or a new block to record.
            for (long i = 0; i < PAGES; i++) {
                wal.write(page.clear(), i * PAGE_BYTES);
            }
            wal.force(true);
            socket.setTcpNoDelay(true);
            InputStream replies = new BufferedInputStream(socket.getInputStream());
            long start = System.nanoTime();
            for (long i = 0; i < count; i++) {
                wal.write(page.clear().putLong(0, i), (i % PAGES) * PAGE_BYTES);
                wal.force(false);
                socket.getOutputStream().write(request);
                skipReply(replies);
            }
            return Timing.since(start);
        }
    }

    private static byte[] request(URI server) {
        String body = Workbench.body(0);
        String head = "POST / HTTP/1.1\r\nHost: " + server.getAuthority()
                + "\r\nContent-Type: application/json\r\nContent-Length: " + body.length();
        return (head + "\r\n\r\n" + body).getBytes(UTF_8);
    }

    /** The server's replies have no body. */
    private static void skipReply(InputStream in) throws IOException {
        int lastFour = 0;
        while (lastFour != END_OF_HEAD) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("the server hung up");
            }
            lastFour = (lastFour << 8) | next;
        }
    }
}
