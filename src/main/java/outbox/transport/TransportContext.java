package outbox.transport;

import java.nio.file.Path;
import java.util.Map;
import outbox.util.Clock;

/**
 * What the transports take from the process.
 *
 * @param directory where commands run: the store
 */
public record TransportContext(Map<String, String> environment, Path directory, Clock clock, String userAgent) {}
