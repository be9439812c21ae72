package outbox.source;

import java.nio.file.Path;

/** The setting of a source that reads files. A source that takes files away must leave these alone. */
public interface PathSetting {
    /** Any of its names may be a pattern. */
    Path reads();
}
