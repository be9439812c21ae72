package outbox.transport.wire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How much a connection has written that its peer has not acknowledged. Java cannot ask, but Linux lists it. */
record SendQueue(int localPort, int remotePort) {
    private static final String IPV4_TABLE = "/proc/net/tcp";
    private static final String IPV6_TABLE = "/proc/net/tcp6";

    private static final int KERNELS_CHOICE = 0;
    private static final int SMALL_BUFFER = 64 << 10;

    /**
     * The size for a socket's send buffer. The kernel's choice fills any link, but can be megabytes. Where the queue
     * cannot be watched, a slow upload would then look sent, and later stalled, long before it had left.
     */
    static int bufferBytes() {
        return Files.isReadable(Path.of(IPV4_TABLE)) ? KERNELS_CHOICE : SMALL_BUFFER;
    }

    /** Zero where it is not known. */
    long bytes() {
        Pattern row = Pattern.compile(":%04X \\p{XDigit}+:%04X 01 (\\p{XDigit}{8}):".formatted(localPort, remotePort));
        for (String table : List.of(IPV6_TABLE, IPV4_TABLE)) {
            try (Stream<String> lines = Files.lines(Path.of(table))) {
                Optional<Matcher> found =
                        lines.map(row::matcher).filter(Matcher::find).findFirst();
                if (found.isPresent()) {
                    return Long.parseLong(found.get().group(1), 16);
                }
            } catch (IOException | UncheckedIOException e) {
                // The other table may have it.
            }
        }
        return 0;
    }
}
