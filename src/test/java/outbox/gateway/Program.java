package outbox.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.body.RawReply;

/** A program's connection to a gateway, which says exactly the bytes that a test gives it. */
final class Program implements AutoCloseable {

    /** Its head and its body have a character for each byte. */
    record Answer(int status, String head, String body) {
        List<String> all(String name) {
            return RawReply.ofHead(head).headers().getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
        }

        String header(String name) {
            return String.join(", ", all(name));
        }
    }

    private final Socket socket;
    private final InputStream in;

    Program(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        in = new BufferedInputStream(socket.getInputStream());
    }

    static boolean canReach(int port) {
        try {
            new Program(port).close();
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    /** {@code line} is a method and a target. */
    Answer call(String line, String body, String... headers) throws IOException {
        send(line, body, headers);
        return answer(!line.startsWith("HEAD"));
    }

    void send(String line, String body, String... headers) throws IOException {
        String more = Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
        write(line + " HTTP/1.1\r\nHost: localhost:" + socket.getPort() + "\r\n" + more + "Content-Length: "
                + body.length() + "\r\n\r\n" + body);
    }

    void write(String bytes) throws IOException {
        socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    Answer answer(boolean hasBody) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("closed after: " + head);
            }
            head.append((char) next);
        }
        String length = RawReply.ofHead(head.toString()).header("Content-Length");
        byte[] body = in.readNBytes(hasBody && !length.isEmpty() ? Integer.parseInt(length) : 0);
        return new Answer(Integer.parseInt(head.substring(9, 12)), head.toString(), new String(body, ISO_8859_1));
    }

    boolean isClosedByGateway() throws IOException {
        return in.read() < 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
