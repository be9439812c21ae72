package outbox.gateway;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.intake.socket.Listener;
import outbox.util.Failure;

/** A port on a loopback address. */
record Address(String host, int port) {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|\\[::1]|127(?:\\." + OCTET + "){3}");
    private static final Pattern PORT = Pattern.compile(":(\\d{1,5})$");
    private static final String IPV6 = "[::1]";

    static Address parse(String text) {
        Matcher port = PORT.matcher(text);
        int number = port.find() ? Integer.parseInt(port.group(1)) : 0;
        if (number < 1 || number > 65_535) {
            throw Failure.data("must be a loopback address with a port from 1 to 65535, such as \"127.0.0.1:8080\"");
        }
        if (!isLoopback(text)) {
            throw Failure.data("must be a loopback address (127.x.x.x, [::1] or localhost), since whoever can reach"
                    + " it can use the kind's credentials");
        }
        return of(text.substring(0, port.start()), number);
    }

    /** What the machine's resolver makes of "localhost" is not relied on. */
    static Address of(String host, int port) {
        return new Address(host.equalsIgnoreCase("localhost") ? "127.0.0.1" : host, port);
    }

    /** Of a host, with or without a port. */
    static boolean isLoopback(String authority) {
        return LOOPBACK.matcher(PORT.matcher(authority).replaceFirst("")).matches();
    }

    ServerSocketChannel bind() throws IOException {
        ServerSocketChannel server = open();
        try {
            // A restart must not wait for the connections of the last run to be forgotten.
            server.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            return server.bind(new InetSocketAddress(host, port), Listener.BACKLOG);
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    private ServerSocketChannel open() throws IOException {
        try {
            return ServerSocketChannel.open(
                    host.equals(IPV6) ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET);
        } catch (UnsupportedOperationException e) {
            throw new IOException("this machine has no IPv6", e);
        }
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
